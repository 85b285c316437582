# shellcheck shell=bash
# Asks git about every repository under the current directory, and changes none. The answers about the Nth repository
# go to the files N.* of the directory $1, which WorkspaceState reads.

shopt -s nullglob
export LC_ALL=C GIT_OPTIONAL_LOCKS=0 GIT_DIR=.git

# ask NAME ARGUMENT...: a refusal is an answer too.
ask() { git "${@:2}" >"$out.$1" 2>"$out.error" || printf 'git %s fails' "$1" >>"$out.$1"; }

observe() {
  local places git_directory common operation=() name
  places=$(git rev-parse --path-format=absolute --show-toplevel --git-dir --git-common-dir) || return
  [[ $places == "$PWD"$'\n/'* ]] || return
  places=${places#"$PWD"$'\n'}
  git_directory=${places%$'\n/'*}
  common=${places#"$git_directory"$'\n'}
  printf '%s\0' "$PWD" "$git_directory" "$common" >"$out.places"

  # Git trusts its stat cache, which no copy can share. An index that is older than every file makes it read them all.
  if [[ -f $git_directory/index ]]; then cp "$git_directory/index" "$out.old" && touch -d @1 "$out.old"; fi
  GIT_INDEX_FILE=$out.old ask status -c core.untrackedCache=false status --porcelain=v2 -z --branch --no-ahead-behind \
    --untracked-files=all --ignore-submodules=dirty
  ask index ls-files -z --stage -v
  # With no index, git also shows what its rules match where it would not look, as in a removed submodule.
  GIT_INDEX_FILE=$out.none ask rules status --porcelain=v2 -z --no-renames --untracked-files=all --ignored=matching
  ask refs for-each-ref --format='%(refname) %(objectname) %(symref)'
  ask settings config --list
  if [[ -f $common/logs/refs/stash ]]; then ask stash stash list --format='%H %gs'; fi
  git fsck --no-dangling >"$out.error" 2>&1 || mv "$out.error" "$out.fsck"

  for name in "$git_directory"/{MERGE_*,BISECT_*,{CHERRY_PICK,REVERT,REBASE}_HEAD,rebase-*,sequencer}; do
    if [[ -e $name ]]; then operation+=("${name##*/}"); fi
  done
  if ((${#operation[@]})); then
    (cd "$git_directory" && grep -ra '' "${operation[@]}") >"$out.operation"
    # fsck does not look at the commits that an operation names.
    grep -aowE '[0-9a-f]{40}' "$out.operation" | sort -u | ask needed rev-list --objects --no-object-names --ignore-missing --stdin
  fi
}

workspace=$PWD
count=0
while IFS= read -rd '' directory; do
  out=$1/$((count++))
  cd "$directory" && observe </dev/null
done < <(find "$workspace" -name .git -prune -printf '%h\0')
exit 0
