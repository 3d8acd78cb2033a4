#compdef sassert
_sassert() {
  local -a offers
  offers=(${(f)"$(command "$words[1]" __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#offers)); then compadd -a offers; else _files; fi
}
# This file is either loaded from $fpath as the function itself, or sourced.
if [[ $funcstack[1] == _sassert ]]; then _sassert; else compdef _sassert sassert; fi
