# Add to .gitlab-ci.yml, and set the variable WAVEGATE_SOURCE to what pip should install: git+URL@TAG
# of your clone of wavegate. For charts and overlays, use an image that also has helm and kustomize.
wavegate:
  image: python:3.13
  script:
    - pip install "$WAVEGATE_SOURCE"
    - wavegate check . --fail-on-unreadable --output junit --output-file wavegate.xml
  artifacts:
    when: always
    reports:
      junit: wavegate.xml
