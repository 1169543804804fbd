# Copy this to .github/workflows/, and name your own scenes.
#
# It times each scene as the base branch has it and as the pull request has it, and fails if a step has become slower.
# Both run in one job, because hosted runners differ from each other by more than any useful threshold.
name: Physics benchmarks
on: pull_request

permissions:
  contents: read

env:
  SCENES: scenes/robot.xml scenes/bin.toml
  SIZE: 1024
  THRESHOLD: 20

jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
      - uses: actions/checkout@v4
        with:
          path: old
          ref: ${{ github.event.pull_request.base.sha }}

      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/tumble
          key: tumble-0.1.0-${{ runner.arch }}
      - name: Install Tumble
        if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install tumble-cli --version 0.1.0 --locked --root ~/tumble

      # conda-forge's lavapipe is much newer and faster than the distribution's.
      - name: Install lavapipe
        run: |
          sudo apt-get update && sudo apt-get install --yes libvulkan1
          conda create --yes --quiet --override-channels --channel conda-forge --prefix ~/lavapipe mesa-lavapipe
          echo "VK_DRIVER_FILES=$(ls ~/lavapipe/share/vulkan/icd.d/lvp_icd*.json)" >> "$GITHUB_ENV"

      - name: Compare
        run: |
          bench() { (cd "$1" && shift && ~/tumble/bin/tumble bench --size "$SIZE" "$@"); }
          for scene in $SCENES; do
            if [ -e "old/$scene" ]; then
              bench old "$scene" --save ../baseline.json
              bench new "$scene" --baseline ../baseline.json --threshold "$THRESHOLD"
            else
              bench new "$scene"
            fi
          done
