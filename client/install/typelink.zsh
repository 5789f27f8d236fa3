#compdef typelink
# Completion of typelink for zsh. The program itself says what may come next.

local -a lines candidates
local line
lines=("${(@f)$(${(Q)~words[1]} complete -- "${(@)words[2,CURRENT-1]}" "$QIPREFIX$PREFIX" 2>/dev/null)}")
[[ $PREFIX == --*=* ]] && compset -P 1 '*='

case $lines[1] in
files) _files ;;
folders) _files -/ ;;
command*)
    shift ${lines[1]#* } words
    (( CURRENT -= ${lines[1]#* } ))
    _normal
    ;;
words)
    for line in "${(@)lines[2,-1]}"; do
        line=${${line//\\/\\\\}//:/\\:}
        candidates+=("${line/$'\t'/:}")
    done
    _describe typelink candidates
    ;;
esac
