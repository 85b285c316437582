# Completion for bash and zsh. Source it, or link it as /usr/share/bash-completion/completions/drover.
eval "$(drover completion)"
