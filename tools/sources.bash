# For tools whose arguments are files and folders of the project; none means all of it.
chosen=("${@:-.}")
for path in "${chosen[@]}"; do
  [ -e "$path" ] || { echo "$0: $path does not exist; paths start at the project's root" >&2; exit 2; }
done

# sources PATTERN lists the chosen files that match and that git does not ignore, each ended by a NUL.
sources() {
  git ls-files -z --cached --others --exclude-standard -- "${chosen[@]}" | grep -zE "$1" |
    grep -zv '^tests/compatibility/files/' | while IFS= read -rd '' path; do
    if [ -f "$path" ]; then printf '%s\0' "$path"; fi
  done || true
}

# run_stylua [FLAG...]. conda-forge builds it for Lua 5.1 alone, so it cannot read a file that uses //, goto, bitwise
# operators or attributes. The language server still checks those files.
run_stylua() {
  local path status=0
  while IFS= read -rd '' path; do
    if stylua - < "$path" > /dev/null 2>&1; then
      stylua "$@" "$path" || status=1
    else
      echo "stylua skips $path, which is not Lua 5.1" >&2
    fi
  done < <(sources '\.lua$')
  return $status
}
