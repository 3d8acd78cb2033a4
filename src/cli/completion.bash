# Completion of sassert for bash. Where sassert offers nothing, files are offered.
_sassert() {
  mapfile -t COMPREPLY < <(command "$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _sassert sassert
