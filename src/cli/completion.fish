# Completion of sassert for fish.
function __sassert_offers
    set --local before (commandline --tokenize --cut-at-cursor --current-process)
    set --local word (commandline --cut-at-cursor --current-token)
    command sassert __complete $before[2..] "$word" 2>/dev/null
end
complete --command sassert --condition '__sassert_offers | string length --quiet' --no-files --arguments '(__sassert_offers)'
