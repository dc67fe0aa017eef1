name: Driftgate
description: Plans what a pull request does to Kubernetes, posts that as one comment, and gates on it.
inputs:
  args:
    description: More arguments for `driftgate plan`. Quotes are respected, and nothing is expanded.
  folder:
    description: The folder of the repository to plan.
    default: .
  base:
    description: BASE or BASE..HEAD. The default is the pull request's target branch, or the merge group's parent.
  render:
    description: "`auto` for kustomize and helm, a command of your own, or empty for none."
    default: auto
  comment:
    description: "`true` or `false`. The default is to comment on pull requests."
  comment-key:
    description: Keeps this plan's comment apart from those of other plans.
  server:
    description: The URL of a Driftgate service that does the work.
  token:
    description: The token for `server`. The default is the job's OIDC token, which needs the permission to write `id-token`.
  github-token:
    description: The token that posts the comment.
    default: ${{ github.token }}
  install-only:
    description: "`true` puts driftgate on PATH and plans nothing."
    default: "false"
runs:
  using: composite
  steps:
    - name: Find Driftgate
      id: find
      shell: bash
      # In a composite action, the runner has these two only while it evaluates `env`.
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/ci/github.sh" find'
    - name: Restore an earlier build
      id: cache
      if: steps.find.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ steps.find.outputs.folder }}
    - name: Build Driftgate
      if: steps.find.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/github.sh" build'
    # Now, since actions/cache would save nothing once the gate has failed the job.
    - name: Save the build
      if: steps.find.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ steps.find.outputs.folder }}
    - name: Plan
      if: inputs.install-only != 'true'
      shell: bash
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FOLDER: ${{ inputs.folder }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_RENDER: ${{ inputs.render }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_SERVER: ${{ inputs.server }}
        INPUT_TOKEN: ${{ inputs.token }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        MERGE_GROUP_PARENT: ${{ github.event.merge_group.base_sha }}
      run: '"$GITHUB_ACTION_PATH/ci/github.sh" plan'
