# .ci/release builds everything. This file only tests the tag first, and publishes last.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  release:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Build the archive and the packages
        run: .ci/release files "$GITHUB_REF_NAME" target/release
      - name: Build the image
        run: |
          image=$(.ci/release image "$GITHUB_REF_NAME" "ghcr.io/$GITHUB_REPOSITORY")
          echo "IMAGE=$image" >>"$GITHUB_ENV"
      - name: Push the image, and draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$IMAGE"
          digest=$(docker inspect --format '{{index .RepoDigests 0}}' "$IMAGE")
          flags=(--draft --verify-tag --generate-notes --notes "The image is $IMAGE, or $digest.")
          [[ $GITHUB_REF_NAME != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" target/release/*
