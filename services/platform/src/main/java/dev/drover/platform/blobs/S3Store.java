package dev.drover.platform.blobs;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.BucketAlreadyExistsException;
import software.amazon.awssdk.services.s3.model.BucketAlreadyOwnedByYouException;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Objects in an S3 bucket. They pass through the local disk, and never through memory. */
public final class S3Store implements ObjectStore {
  private static final Duration SILENCE = Duration.ofSeconds(15);
  private static final Duration LONGEST_CALL = Duration.ofMinutes(10);

  private final S3Settings settings;
  private final String bucket;
  private final Path drafts;
  private final S3Client s3;

  private S3Store(S3Settings settings, Region region, Path drafts) {
    this.settings = settings;
    this.bucket = settings.bucket();
    this.drafts = drafts;
    S3ClientBuilder builder =
        S3Client.builder()
            .region(region)
            .credentialsProvider(credentialsOf(settings))
            .httpClientBuilder(UrlConnectionHttpClient.builder().socketTimeout(SILENCE))
            .overrideConfiguration(options -> options.apiCallTimeout(LONGEST_CALL))
            // Many stores that speak S3 do not know the newer checksums.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    if (settings.endpoint() != null) {
      builder.endpointOverride(settings.endpoint()).forcePathStyle(true);
    }
    this.s3 = builder.build();
  }

  /** The SDK's own chain would also ask EC2's metadata service, and wait where there is none. */
  private static Region regionOf(S3Settings settings) {
    return settings.region() != null
        ? Region.of(settings.region())
        : new AwsRegionProviderChain(
                new SystemSettingsRegionProvider(),
                new AwsProfileRegionProvider(),
                () -> Region.US_EAST_1)
            .getRegion();
  }

  private static AwsCredentialsProvider credentialsOf(S3Settings settings) {
    if (settings.accessKey() != null) {
      return StaticCredentialsProvider.create(
          AwsBasicCredentials.create(settings.accessKey(), settings.secretKey()));
    }
    DefaultCredentialsProvider usualPlaces = DefaultCredentialsProvider.builder().build();
    try {
      usualPlaces.resolveCredentials();
      return usualPlaces;
    } catch (SdkException e) {
      usualPlaces.close();
      throw ErrorCode.BLOB_STORE_ERROR.exception(
          "Cannot use %s: there are no keys for it. Set blobs.s3.accessKey and secretKey, or give this process an AWS role. The AWS SDK says: %s"
              .formatted(settings, Text.oneLine(String.valueOf(e.getMessage()), 3000)));
    }
  }

  /** Blocks until the bucket answers, and creates it if it is missing. */
  public static ObjectStore connect(S3Settings settings, Path drafts) {
    Region region = regionOf(settings);
    S3Store store = new S3Store(settings, region, drafts);
    try {
      return store.openedBy(store::ensureBucket);
    } catch (DroverException failure) {
      if (settings.region() != null || region.equals(Region.US_EAST_1)) {
        throw failure;
      }
      return inFormerRegion(settings, drafts).orElseThrow(() -> failure);
    }
  }

  /** Earlier releases used us-east-1 whatever the environment said. No bucket is made there. */
  private static Optional<ObjectStore> inFormerRegion(S3Settings settings, Path drafts) {
    try {
      S3Store store = new S3Store(settings, Region.US_EAST_1, drafts);
      return Optional.of(store.openedBy(store::headBucket));
    } catch (DroverException notThere) {
      return Optional.empty();
    }
  }

  /** Closes the client if its first request fails. */
  private ObjectStore openedBy(Supplier<Object> request) {
    try {
      call(request);
      return this;
    } catch (DroverException e) {
      close();
      throw e;
    }
  }

  @Override
  public Path newDraft() {
    return drafts.resolve(Ids.random());
  }

  @Override
  public void put(String key, Path draft) {
    call(() -> s3.putObject(request -> request.bucket(bucket).key(key), draft));
    Disk.delete(draft);
  }

  @Override
  public Optional<Fetched> fetch(String key) {
    Path file = newDraft();
    return call(
        () -> {
          try {
            s3.getObject(request -> request.bucket(bucket).key(key), file);
            return Optional.of(new Fetched(file, true));
          } catch (NoSuchKeyException e) {
            return Optional.empty();
          }
        });
  }

  @Override
  public void list(String prefix, Consumer<Listed> visitor) {
    call(
        () -> {
          s3.listObjectsV2Paginator(request -> request.bucket(bucket).prefix(prefix))
              .contents()
              .forEach(object -> visitor.accept(new Listed(object.key(), object.lastModified())));
          return prefix;
        });
  }

  @Override
  public void delete(String key) {
    call(() -> s3.deleteObject(request -> request.bucket(bucket).key(key)));
  }

  @Override
  public void close() {
    s3.close();
  }

  @Override
  public String toString() {
    return settings.toString();
  }

  private Object headBucket() {
    return s3.headBucket(request -> request.bucket(bucket));
  }

  private Object ensureBucket() {
    try {
      return headBucket();
    } catch (NoSuchBucketException missing) {
      try {
        return s3.createBucket(request -> request.bucket(bucket));
      } catch (BucketAlreadyOwnedByYouException | BucketAlreadyExistsException raced) {
        return headBucket();
      }
    }
  }

  /** The SDK's own messages can quote a signed request, so they are not passed on. */
  private <T> T call(Supplier<T> request) {
    try {
      return request.get();
    } catch (S3Exception e) {
      String code = e.awsErrorDetails() == null ? null : e.awsErrorDetails().errorCode();
      throw failure(
          (e.statusCode() == 403 ? "it refused the keys" : "it answered " + e.statusCode())
              + (code == null ? "" : " (" + Text.oneLine(code, 100) + ")"));
    } catch (SdkException | UncheckedIOException e) {
      throw failure(
          String.valueOf(e.getMessage()).contains("credentials")
              ? "there are no keys for it"
              : "it does not answer" + networkCause(e));
    }
  }

  /** Such as an unknown host, or a certificate that is not trusted. */
  private static String networkCause(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .filter(IOException.class::isInstance)
        .findFirst()
        .map(cause -> " (" + Text.oneLine(cause.toString(), 200) + ")")
        .orElse("");
  }

  private DroverException failure(String why) {
    return ErrorCode.BLOB_STORE_ERROR.exception(
        "Cannot use %s: %s. Check blobs.s3, and the store.".formatted(settings, why));
  }
}
