# Plans a merge request and posts that as one comment. docs/install.md shows how to include it.
spec:
  inputs:
    source:
      description: The URL of Driftgate's git repository, such as https://github.com/your-org/driftgate.
    ref:
      description: Its branch, tag or commit. A release's tag is downloaded, and anything else is built.
      default: main
    args:
      description: More arguments for `driftgate plan`. Quotes are respected, and nothing is expanded.
      default: ""
    folder:
      description: The folder of the repository to plan.
      default: .
    base:
      description: BASE or BASE..HEAD. The default is what the merge request is based on.
      default: ""
    render:
      description: "`auto` for kustomize and helm, a command of your own, or empty for none."
      default: auto
    comment:
      description: Whether to post the comment, which needs the variable GITLAB_TOKEN.
      type: boolean
      default: true
    comment-key:
      description: Keeps this plan's comment apart from those of other plans.
      default: ""
    server:
      description: The URL of a Driftgate service that does the work.
      default: ""
    audience:
      description: The audience of the ID token that signs in to `server`.
      default: driftgate
    job:
      description: The job's name.
      default: driftgate
    stage:
      description: The job's stage.
      default: test
    image:
      description: An Alpine image, or any that has bash, curl, git and the renderers. Building needs Rust in it.
      default: rust:1.95-alpine
---
"$[[ inputs.job ]]":
  stage: $[[ inputs.stage ]]
  image: $[[ inputs.image ]]
  # The project's own defaults were written for another image.
  inherit:
    default: [tags, retry]
  # An older run that finished last would overwrite the comment.
  interruptible: true
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # Under a name of its own, so that a stored DRIFTGATE_TOKEN can take its place.
  id_tokens:
    DRIFTGATE_ID_TOKEN:
      aud: $[[ inputs.audience ]]
  variables:
    GIT_DEPTH: "0"
    INPUT_SOURCE: $[[ inputs.source ]]
    INPUT_REF: $[[ inputs.ref ]]
    INPUT_ARGS: {value: "$[[ inputs.args ]]", expand: false}
    INPUT_FOLDER: $[[ inputs.folder ]]
    INPUT_BASE: $[[ inputs.base ]]
    INPUT_RENDER: {value: "$[[ inputs.render ]]", expand: false}
    INPUT_COMMENT_KEY: $[[ inputs.comment-key ]]
    INPUT_SERVER: $[[ inputs.server ]]
  cache:
    key: driftgate-$CI_JOB_NAME_SLUG
    paths: [.driftgate-cache]
    when: always
  script:
    - |
      missing=
      for program in bash curl git helm kustomize; do
        command -v "$program" >/dev/null || missing="$missing $program"
      done
      if [ -n "$missing" ] && command -v apk >/dev/null; then echo "$missing" | xargs apk add --quiet; fi
    # An include brings this file alone, so the scripts beside it are fetched.
    - |
      checkout=$(mktemp -d)
      git init --quiet "$checkout"
      git -C "$checkout" fetch --quiet --depth 1 -- "$INPUT_SOURCE" "$INPUT_REF"
      git -C "$checkout" checkout --quiet FETCH_HEAD
    # A variable has to be a string, and a boolean is safe to write into a script.
    - INPUT_COMMENT=$[[ inputs.comment ]] "$checkout/ci/gitlab.sh"
