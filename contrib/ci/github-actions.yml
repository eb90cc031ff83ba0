# Copy this to .github/workflows/build-time.yml, and set the variables under `env`.
#
# For a pull request, it builds the base and the change in two checkouts on one runner, races what
# changed, comments with the verdict, and marks the lines behind it in the review.
name: Build time

on: pull_request

permissions:
  contents: read
  pull-requests: write # for the comment
  security-events: write # for the SARIF

concurrency:
  group: build-time-${{ github.ref }}
  cancel-in-progress: true

env:
  # Where btprof's own sources can be cloned from.
  BTPROF_SOURCE: ${{ vars.BTPROF_SOURCE }}
  # Run at the top of a clean checkout.
  BUILD_COMMAND: make -j4
  FAIL_ABOVE_PERCENT: 5

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old
          persist-credentials: false

      - name: Install btprof
        run: |
          sudo apt-get update
          sudo apt-get install -y pkg-config libsqlite3-dev libcjson-dev libzstd-dev zlib1g-dev libiberty-dev libxxhash-dev
          git clone --depth 1 "$BTPROF_SOURCE" "$RUNNER_TEMP/btprof"
          sudo make -s -j4 -C "$RUNNER_TEMP/btprof" install

      - name: Record both builds
        env:
          CCACHE_RECACHE: 1 # a cache hit has no time to compare
        run: |
          for side in old new; do
            (cd "$side" && btprof run --db "$RUNNER_TEMP/builds.db" --label "$side" -- sh -c "$BUILD_COMMAND")
          done

      - name: Compare them
        id: compare
        working-directory: new
        run: |
          compare() { btprof diff old new --db "$RUNNER_TEMP/builds.db" "$@"; }
          compare --format sarif >"$RUNNER_TEMP/build-time.sarif"
          status=0
          compare --verify --fail-above "$FAIL_ABOVE_PERCENT" --format markdown >"$RUNNER_TEMP/comment.md" || status=$?
          cat "$RUNNER_TEMP/comment.md" >>"$GITHUB_STEP_SUMMARY"
          echo "status=$status" >>"$GITHUB_OUTPUT"
          test "$status" -le 1

      # A fork's pull request has a token that cannot write. The job's summary has the same text.
      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: gh pr comment "$PULL_REQUEST" --body-file "$RUNNER_TEMP/comment.md" --edit-last --create-if-none

      - name: Mark the lines
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: ${{ runner.temp }}/build-time.sarif
          checkout_path: ${{ github.workspace }}/new
          category: build-time

      - name: Fail on a regression
        if: steps.compare.outputs.status == '1'
        run: exit 1
