# Save as .github/workflows/wavegate.yaml, and set the variable WAVEGATE_SOURCE to what pip should
# install: git+URL@TAG of your clone of wavegate. GitHub's Ubuntu runners have helm and kustomize.
name: wavegate
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pipx install "$WAVEGATE_SOURCE"
        env:
          WAVEGATE_SOURCE: ${{ vars.WAVEGATE_SOURCE }}
      - run: wavegate check . --fail-on-unreadable --output github
