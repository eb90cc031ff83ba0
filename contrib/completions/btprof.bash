# btprof itself knows its commands, options and builds. Where it offers nothing, files are offered.
_btprof() {
	mapfile -t COMPREPLY < <(btprof --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
	if ((COMP_CWORD == 1 && ${#COMPREPLY[@]} == 0)); then
		mapfile -t COMPREPLY < <(compgen -c -- "${COMP_WORDS[1]}")
	fi
}
complete -o default -F _btprof btprof
