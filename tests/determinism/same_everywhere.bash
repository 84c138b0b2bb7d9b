# usage: same_everywhere.bash PROGRAM SCENE
set -euo pipefail
for run in 1 2 3 4; do
  # The size of the environment moves the stack, as address randomisation moves the rest.
  PADDING=$(printf "%$((run * 777))s" "") "$1" run "$2" --headless --bots --ticks 150 --seed 3 | diff - "$2/output.txt"
done
"$1" check "$2" --ticks 150 --seed 3 --depth 4 | diff - "$2/output.txt"
