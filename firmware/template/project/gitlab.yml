test:
  image: debian:12
  variables:
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
  cache:
    key:
      files: [ci/liftbench.conf]
    paths: [.cache]
    when: always
  script:
    - sh ci/run
  artifacts:
    when: always
    paths: [build/results]
    reports:
      junit: build/results/*/junit.xml
