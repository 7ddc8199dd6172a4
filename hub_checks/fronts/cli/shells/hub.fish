function __agent_hub_finds
    set -l words (commandline -opc) (commandline -ct | string unescape)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -l name (string replace -r '.*/' '' -- $program)
    set -l bin (string replace -r '[^/]*$' '' -- $program)
    set -e words[1]
    if test $name != hub
        # Other projects have a bin/setup too.
        test -n "$bin" -a -f "$bin../.hub/run.py"; or return
        set -p words $name
    end
    set -g __agent_hub_found (command "$bin"hub complete $words 2>/dev/null)
    set -q __agent_hub_found[1]
end
for __agent_hub_name in hub @COMMANDS@
    complete -c $__agent_hub_name -n __agent_hub_finds -f -a '$__agent_hub_found'
end
