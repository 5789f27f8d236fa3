# Completion of typelink for bash. The program itself says what may come next.
_typelink() {
    local words=() starts=() glue='' word i
    # Readline splits "ns::Type" and "--format=svg" at the punctuation, so join them again.
    for ((i = 1; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if ((i > 1)) && [[ $word && ( $glue || ! ${word//[:=]/} ) ]]; then
            words[-1]+=$word
        else
            words+=("$word")
            starts+=("$i")
        fi
        [[ $word && ! ${word//[:=]/} ]] && glue=yes || glue=''
    done

    local typed=${words[-1]} piece=${COMP_WORDS[COMP_CWORD]} program=${COMP_WORDS[0]/#\~\//$HOME/} lines
    [[ $glue ]] && piece=''
    [[ $typed == --*=* ]] && typed=${typed#*=}
    local kept=${typed%"$piece"} # readline replaces only the last piece
    mapfile -t lines < <("$program" complete -- "${words[@]}" 2>/dev/null)
    COMPREPLY=()
    case ${lines[0]-} in
    files) compopt -o default 2>/dev/null ;;
    folders) compopt -o dirnames 2>/dev/null ;;
    command*)
        if declare -F _command_offset >/dev/null; then
            _command_offset "${starts[${lines[0]#* } - 1]}"
        else
            compopt -o default 2>/dev/null
        fi
        ;;
    words)
        for word in "${lines[@]:1}"; do
            word=${word%%$'\t'*}
            [[ $typed == [\'\"]* ]] || printf -v word %q "$word"
            COMPREPLY+=("${word#"$kept"}")
        done
        ;;
    esac
    return 0
}
complete -F _typelink typelink
