package dev.drover.platform.blobs;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * A bucket.
 *
 * @param endpoint for a store that is not Amazon's
 * @param region with none, that of {@code AWS_REGION} or the AWS profile, or else us-east-1
 * @param accessKey with none, the AWS SDK looks for credentials in its usual places
 */
public record S3Settings(
    @Nullable URI endpoint,
    String bucket,
    @Nullable String region,
    @Nullable String accessKey,
    @Nullable String secretKey) {
  /** Leaves out the keys. */
  @Override
  public String toString() {
    return "the S3 bucket '" + bucket + "'";
  }
}
