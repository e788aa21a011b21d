# Bash completion for gpurec's tools. It asks each tool's --help, so it is never out of date.
# shellcheck shell=bash

_gpurec_choices() {
	# An option that takes one of a few words names them when it is given another.
	"$1" "$2" '?' 2>&1 </dev/null | sed -n 's/,//g; s/.* is not one of: //p'
}

_gpurec() {
	local tool=$1 word=$2 before=$3 words i

	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- && ${tool##*/} == gpurec ]] || continue
		if declare -F _command_offset >/dev/null; then
			_command_offset $((i + 1))
		elif ((COMP_CWORD == i + 1)); then
			mapfile -t COMPREPLY < <(compgen -c -- "$word")
		fi
		return
	done
	if [[ $word == -* ]]; then
		words=$("$tool" --help | sed '/^Examples:/,$d' | grep -oE -- '--[a-z][a-z-]*' | sort -u)
	elif [[ $before == @(--format|--clock|--method|--backend|--attribute|--sort|--from) ||
		${tool##*/}$before == gpuresample-m ]]; then
		words=$(_gpurec_choices "$tool" "$before")
	fi
	mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$word")
}

complete -o bashdefault -o default -F _gpurec gpurec gpubench gpuimport gpumark gpureplay gpudump \
	gpudrive gpuresample gpusummary gpucompare gpuplot gpusymbolize gpusymdiff
