_agent_hub() {
    local program=${(Q)words[1]} line
    local -a typed=("${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}") found
    [[ $program == "~/"* ]] && program=$HOME/${program:2}
    if [[ $program:t != hub ]]; then
        # Other projects have a bin/setup too.
        [[ -f $program:h/../.hub/run.py ]] || { _default; return }
        typed=($program:t "${typed[@]}")
        program=$program:h/hub
    fi
    for line in ${(f)"$($program complete "${typed[@]}" 2>/dev/null)"}; do
        found+=("${${line%%$'\t'*}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}")
    done
    _compskip=all
    _describe hub found || _default
}
compdef _agent_hub hub
() {
    compdef _agent_hub bin/$^@
    compdef -p _agent_hub "*/./bin/(${(j:|:)@})"
} @COMMANDS@
