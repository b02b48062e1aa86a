name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test
      - name: The tag names the package's version
        run: test "$(.venv/bin/tsignal --version)" = "tsignal ${GITHUB_REF_NAME#v}"

  wheel:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: pipx run build
      - run: gh release create "$GITHUB_REF_NAME" dist/* --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}

  images:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    strategy:
      matrix:
        flavour: [cpu, cuda]
    env:
      FLAVOUR: ${{ matrix.flavour }}
      TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - name: Build, try and push
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$FLAVOUR"
          docker build --file containers/Containerfile --build-arg "FLAVOUR=$FLAVOUR" --tag "$image" .
          docker run --rm --interactive --network none --read-only --user 4242 "$image" \
            tsignal predict - < examples/proteins.faa
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker push "$image"
