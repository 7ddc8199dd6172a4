_agent_hub() {
    local program=${COMP_WORDS[0]} words=("${COMP_WORDS[@]:1:COMP_CWORD}") value _
    [[ $program == "~/"* ]] && program=$HOME/${program:2}
    COMPREPLY=()
    if [[ ${program##*/} != hub ]]; then
        # Other projects have a bin/setup too.
        [[ -f ${program%/*}/../.hub/run.py ]] || return
        words=("${program##*/}" "${words[@]}")
        program=${program%/*}/hub
    fi
    while IFS=$'\t' read -r value _; do
        printf -v value %q "$value"
        COMPREPLY+=("$value")
    done < <("$program" complete "${words[@]}" 2>/dev/null)
}
complete -o default -F _agent_hub hub
for _agent_hub_name in @COMMANDS@; do
    complete -o default -F _agent_hub {,./}bin/"$_agent_hub_name"
done
unset _agent_hub_name
