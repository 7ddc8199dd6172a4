# Made by `bin/hub connect`. Agent clients run: route HOST EVENT [--rules], or route HOST mcp|browser.
# It hands over to the connected hub that the session belongs to, and otherwise does nothing.
host=$1 event=$2 option=$3 hub= folder= how=
# What `know_host` sets. `start` is where the session began, and `go_ahead` is printed before a tool.
start= server_start= is_wired_by_hub= wake_event= go_ahead= empty_server=

# @TABLES@

is_within() {
    d=$PWD
    until [ "$d" -ef "$1" ]; do
        [ -n "$d" ] || return 1
        d=${d%/*}
    done
}

# Sets $shared to the git directory that the work tree $1 shares with its linked ones.
find_shared() {
    shared=$1/.git line=
    [ -f "$shared" ] || return
    IFS= read -r line <"$shared"
    line=${line#gitdir: }
    case $line in /*) shared=$line ;; *) shared=$1/$line ;; esac
    [ -f "$shared/commondir" ] || return
    IFS= read -r line <"$shared/commondir"
    case $line in /*) shared=$line ;; *) shared=$shared/$line ;; esac
}

find_hub() {
    # Another client, or this one somewhere else, may have inherited what bin/work set.
    if [ "$AGENT_HOST" = "$host" ] && [ -n "$AGENT_DIRECTORY" ] && is_within "$AGENT_DIRECTORY"; then
        how=work folder=$AGENT_FOLDER
        hub_at "$AGENT_HUB"
        return
    fi
    d=$PWD shared=
    while [ -n "$d" ]; do
        if [ -f "$d/.hub/run.py" ]; then
            how=inside
            # A linked worktree belongs to its clone.
            hub_at "$d" || { find_shared "$d"; [ -f "$d/.git" ] && hub_at "$shared/.."; }
            return
        fi
        if [ -z "$shared" ] && [ -e "$d/.git" ]; then
            find_shared "$d"
            tie_of "$shared" && how=tie && return
        fi
        d=${d%/*}
    done
    return 1
}

# Whatever has since taken a hub's place is not that hub.
is_connected() {
    case $hosts in *" $host "*) ;; *) return 1 ;; esac
    line=
    [ -f "$record" ] && IFS= read -r line <"$record"
    case $line in *"\"$clone\""*) [ -x "$hub/bin/hub" ] ;; *) return 1 ;; esac
}

know_host
case $event in mcp | browser) start=$server_start ;; esac
[ -d "$start" ] || start=.
{ cd -P -- "$start" && find_hub && is_connected; } >/dev/null 2>&1 || hub=

if [ "$event" = browser ]; then
    case $browsers in *" $host "*) ;; *) hub= ;; esac
fi
if [ "$event" = mcp ] || [ "$event" = browser ]; then
    [ -n "$hub" ] && exec "$hub/bin/hub" "$event"
    exec python3 -I -S "${0%/*}/no_tools.py" $empty_server
fi

# There, the hub's own settings or those of bin/work run this client's hooks.
[ -n "$is_wired_by_hub" ] && [ "$how" != tie ] && hub=
export AGENT_CLIENT_PID=$PPID
if [ -n "$hub" ]; then
    set -- "$hub/bin/hub" hook "$host" "$event" ${folder:+"$folder"} ${option:+"$option"}
    if [ "$event" = "$wake_event" ]; then
        "$@"
        [ $? = @WAKE_CODE@ ] && exit 2
        exit 0
    fi
    "$@" 2>/dev/null && exit 0
    case $event in @BEFORE_TOOL@)
        echo "The guard of the hub cannot start. Ask the owner to run bin/setup." >&2
        exit 2
    esac
fi
case $event in @BEFORE_TOOL@) [ -z "$go_ahead" ] || printf '%s\n' "$go_ahead" ;; esac
exit 0
