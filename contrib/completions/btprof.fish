# btprof itself knows its commands, options and builds. Where it offers nothing, files are offered.
function __btprof_offers
    set -l current (commandline -ct)
    set -l words (commandline -opc)
    set -e words[1]
    btprof --complete $words "$current" 2>/dev/null
end

complete -c btprof -f -n '__btprof_offers | string length -q' -a '(__btprof_offers)'
