# shellcheck shell=bash
# What CheckpointPropertyTest's agent does to a workspace. Each function step_NAME is one kind of step, which the test
# finds by that name. A step's choices follow from its number. It may fail half way, as an agent's command may.
# Set CODE to the directory of the repositories, and call `step` in the workspace.

shopt -s globstar nullglob
export LC_ALL=C GIT_EDITOR=: GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_COUNT=3
export GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
export GIT_CONFIG_KEY_1=maintenance.auto GIT_CONFIG_VALUE_1=false
export GIT_CONFIG_KEY_2=init.defaultBranch GIT_CONFIG_VALUE_2=main
export GIT_AUTHOR_NAME=T GIT_AUTHOR_EMAIL=t@example.com GIT_AUTHOR_DATE='1700000000 +0000'
export GIT_COMMITTER_NAME=T GIT_COMMITTER_EMAIL=t@example.com GIT_COMMITTER_DATE='1700000000 +0000'

FILES=(a.txt b.txt new.c run.sh out.log dos.bat id.h wide.u16)
ODD_FILES=($'caf\351.txt' $'two\nlines' 'say "hi"' "it's" -rf 'back\slash' '*' ':(top)x' ' é ' $'tab\t' '#!' A.TXT)
DIRECTORIES=(dir dir/deep src app build 'my lib' $'d\377r' $'new\nline' -d)
BRANCHES=(one two topic/three $'caf\303\251')

# The repositories that a session starts from. `project` is a clone's remote, and a worktree's own repository.
make_repositories() (
  set -e
  git init -q --template= "$CODE/library"
  cd "$CODE/library"
  echo library >a.txt
  echo '*.log' >.gitignore
  commit_all first
  git init -q --template= "$CODE/empty"
  git init -q --template= "$CODE/project"
  cd "$CODE/project"
  mkdir -p dir/deep src build
  for file in a.txt b.txt run.sh dos.bat dir/a.txt dir/deep/b.txt src/new.c build/kept $'caf\351.txt' $'src/two\nlines'; do
    seq 20 >"$file"
  done
  chmod +x run.sh
  ln -s dir/a.txt link
  commit_all first
  printf '*.log\nbuild/\n' >.gitignore
  printf '*.bat eol=crlf\n*.h ident\n' >.gitattributes
  echo "\$Id\$" >id.h
  commit_all second
  git tag -am release v1
  git checkout -qb private
  echo private >private.txt
  commit_all private
  git checkout -qb with-submodule main
  git submodule -q add "$CODE/library" vendor/library
  commit_all third
  git submodule -q deinit --all
  git checkout -q main
  echo private >>a.txt
  git stash -qm private
)

# In `project`, once a worktree's disk is gone: removes every ref and object that the session made there.
forget_the_session() {
  git worktree prune
  git for-each-ref --format='delete %(refname)' | grep -vE ' refs/(heads/(main|with-submodule|private)|tags/v1)$' |
    git update-ref --stdin
  git reflog expire --expire=now --all && git repack -adq && git prune
}

# step NAME NUMBER: takes the step in one of the workspace's repositories, or at its top.
step() {
  local workspace=$PWD state=$2 number=$2 place file directory branch choice
  local -x GIT_CEILING_DIRECTORIES=${PWD%/*}
  pick place .git .git ./**/.git
  cd "./${place%.git}" && "step_$1"
  cd "$workspace" || exit
}

# Writes to every repository in the ways that would follow a pointer to another workspace.
work_everywhere() {
  local place
  for place in ./**/.git; do
    (
      cd "${place%.git}" || exit
      export GIT_CEILING_DIRECTORIES=${PWD%/*}
      echo later >later.txt
      commit_all later
      git worktree repair
      if [[ -f .gitmodules ]]; then git submodule update --force --no-fetch; fi
    )
  done
  return 0
}

# pick VARIABLE CHOICE...
pick() {
  state=$(((state * 1103515245 + 12345) % 2147483648))
  local index=$((state / 65536 % ($# - 1) + 2))
  printf -v "$1" %s "${!index}"
}

# Sets `file` to a path that holds nothing, in a directory that exists.
new_path() {
  local parent name
  pick parent . . . . . . "${DIRECTORIES[@]}"
  pick name "$@"
  file=./$parent/$name
  { [[ -d ./$parent ]] || mkdir -p "./$parent"; } && { [[ ! -e $file && ! -L $file ]] || rm -rf "$file"; }
}

# old_path VARIABLE TEST: picks a path that exists, is no link, and passes `test TEST`.
old_path() {
  local path found=()
  for path in ./**/*; do
    if [[ ! -L $path ]] && test "$2" "$path"; then found+=("$path"); fi
  done
  ((${#found[@]})) && pick "$1" "${found[@]}"
}

new_directory() {
  pick directory "${DIRECTORIES[@]}"
  directory=./$directory
  [[ ! -e $directory ]] || directory+=$number
}

literally() { git --literal-pathspecs "$@"; }

commit_all() {
  git add -A
  git commit -q --allow-empty -m "$1"
}

# Leaves HEAD and the commit `theirs` with different changes to one file. Only the operation that follows names theirs.
diverge() {
  echo "base $number" >conflict.txt && commit_all base &&
    echo "theirs $number" >conflict.txt && echo "$number" >theirs.txt && commit_all theirs &&
    theirs=$(git rev-parse HEAD) && git reset -q --hard HEAD~ &&
    echo "ours $number" >conflict.txt && commit_all ours
}

# Files

step_write() { new_path "${FILES[@]}" && echo "written $number" >"$file"; }
step_write_odd_name() { new_path "${ODD_FILES[@]}" && echo "odd $number" >"$file"; }
step_write_crlf() { new_path "${FILES[@]}" && printf 'one\r\ntwo\n%s\r\n' "$number" >"$file"; }
step_write_binary() { new_path "${FILES[@]}" && printf '\377\376a\0\n\0' >"$file"; }
step_write_large() { new_path "${FILES[@]}" && seq "$number" $((number + 60000)) >"$file"; }
step_append() { old_path file -f && echo "more $number" >>"$file"; }
step_truncate() { old_path file -f && : >"$file"; }
step_delete() { old_path file -e && rm -rf "$file"; }
step_empty_directory() { new_directory && mkdir -p "$directory/empty"; }
step_hard_link() { old_path choice -f && new_path "${FILES[@]}" && ln "$choice" "$file"; }
step_rename_file() { old_path choice -f && new_path "${FILES[@]}" "${ODD_FILES[@]}" && mv "$choice" "$file"; }
step_rename_directory() { old_path choice -d && new_directory && mv "$choice" "$directory"; }
step_file_to_directory() { old_path file -f && rm "$file" && mkdir "$file" && echo "$number" >"$file/a.txt"; }
step_directory_to_file() { old_path file -d && rm -rf "$file" && echo "$number" >"$file"; }
step_directory_to_link() { old_path file -d && mv "$file" "$file.real" && ln -s "./${file##*/}.real" "$file"; }
step_chmod() { old_path file -f && pick choice 755 644 600 444 775 700 && chmod "$choice" "$file"; }
step_chmod_directory() { old_path file -d && pick choice 700 775 555 && chmod "$choice" "$file"; }

step_link() {
  pick choice a.txt dir dir/ dir//deep/. missing /nowhere/at/all $'caf\351.txt'
  new_path link "${FILES[@]}" && ln -s "$choice" "$file"
}

step_edit_keeping_size_and_time() {
  old_path file -f && [[ -s $file ]] && choice=$(stat -c %y "$file") &&
    printf %s $((number % 10)) 1<>"$file" && touch -d "$choice" "$file"
}

step_swap_directories() {
  old_path file -d && old_path directory -d && [[ $file != "$directory"* && $directory != "$file"* ]] &&
    mv "$file" swap && mv "$directory" "$file" && mv swap "$directory"
}

# Rules and settings

step_ignore() {
  pick directory . . . dir src
  pick choice '*.log' '*.txt' '!*.log' build/ dir/ app /src '*.c' '!a.txt' 'my lib' '*' .gitignore
  echo "$choice" >>"$directory/.gitignore"
}

step_exclude() {
  pick choice '*.c' '*.sh' app/ deep
  file=$(git rev-parse --git-path info/exclude) && mkdir -p "${file%/*}" && echo "$choice" >>"$file"
}

step_stop_ignoring() { pick directory . . dir src && rm "$directory/.gitignore"; }
step_write_ignored() { mkdir -p build && echo "$number" >build/out && echo "$number" >out.log; }

step_attributes() {
  pick directory . . dir
  pick choice '* text=auto' '*.txt eol=crlf' '* ident' '*.u16 working-tree-encoding=UTF-16' '* -text' \
    '*.c working-tree-encoding=UTF-16LE' '*.txt export-ignore' '*.txt filter=missing' '* -diff'
  echo "$choice" >>"$directory/.gitattributes"
}

step_setting() {
  pick choice core.autocrlf={true,input} core.fileMode=false status.showUntrackedFiles=no core.ignoreStat=true \
    core.symlinks=false core.ignoreCase=true core.eol=crlf core.safecrlf=true core.trustctime=false \
    core.checkStat=minimal core.untrackedCache=true diff.ignoreSubmodules=all core.logAllRefUpdates=false
  git config "${choice%=*}" "${choice#*=}"
}

# The index

step_add() { old_path file -e && literally add "$file"; }
step_add_all() { git add -A; }
step_stage_part() { old_path file -f && echo staged >>"$file" && literally add "$file" && echo "$number" >>"$file"; }
step_stage_then_delete() { step_write && literally add -f "$file" && rm "$file"; }
step_intent_to_add() { step_write && literally add -N "$file"; }
step_force_add() { step_write_ignored && pick file build/out out.log && git add -f "$file"; }
step_untrack() { old_path file -e && literally rm -rqf --cached "$file"; }
step_move() { old_path choice -e && new_directory && git mv "$choice" "$directory"; }
step_assume_unchanged() { old_path file -f && git update-index --assume-unchanged "$file" && echo "$number" >>"$file"; }
step_skip_worktree() { old_path file -f && git update-index --skip-worktree "$file" && echo "$number" >>"$file"; }
step_index_version_4() { git update-index --index-version 4; }
step_status() { git status; }
step_remove_index() { file=$(git rev-parse --git-path index) && rm "$file"; }

# Git 2.39 itself damages an index that is both split and sparse.
step_split_index() { [[ $(git config index.sparse) != true ]] && git update-index --split-index; }

step_sparse_checkout() {
  pick choice --cone --no-cone --sparse-index
  [[ $choice != --sparse-index ]] || git update-index --no-split-index
  pick directory dir src dir/deep
  git sparse-checkout init "$choice" && git sparse-checkout set "$directory"
}

# History

step_commit() { step_write && commit_all "commit $number"; }
step_commit_staged() { git commit -qm "staged $number"; }
step_amend() { git commit -qa --amend --allow-empty -m "amended $number"; }
step_reset() { pick choice --soft --mixed --hard && git reset -q "$choice" HEAD~; }
step_discard() { git checkout -q . && git clean -qfd; }
step_branch() { pick branch "${BRANCHES[@]}" && git branch "$branch"; }
step_switch() { pick branch "${BRANCHES[@]}" && { git checkout -q "$branch" -- || git checkout -qb "$branch"; }; }
step_side_branch() { git checkout -qb "side$number" && step_commit && git checkout -q -; }
step_delete_branch() { pick branch "${BRANCHES[@]}" && git branch -D "$branch"; }
step_detach() { git checkout -q --detach; }
step_orphan() { git checkout -q --orphan "orphan$number"; }
step_tag() { pick choice --no-sign -mannotated && git tag "$choice" "tag$number"; }
step_note() { git notes add -fm "note $number"; }
step_stash() { step_append && git stash -q; }
step_stash_untracked() { step_write_odd_name && git stash -qu; }
step_stash_pop() { [[ $(git stash list -1) != *private ]] && git stash pop -q; }
step_pack_refs() { git pack-refs --all; }
step_gc() { git gc -q --prune=now; }
step_forget_reflog() { git reflog expire --expire=now HEAD; }

# Operations that are left in progress

step_merge() { diverge && git merge "$theirs"; }
step_rebase() { pick choice --merge --apply --interactive && diverge && git rebase "$choice" "$theirs"; }
step_rebase_with_autostash() { diverge && echo "$number" >>conflict.txt && git rebase --autostash "$theirs"; }
step_cherry_pick() { diverge && git cherry-pick "$theirs" HEAD~; }
step_revert() { diverge && git revert "$theirs"; }
step_bisect() { step_commit && step_commit && step_commit && git bisect start HEAD HEAD~3; }
step_resolve() { echo "resolved $number" >conflict.txt && git add conflict.txt; }
step_finish() { pick choice --continue --abort && { git rebase "$choice" || git merge "$choice" || git cherry-pick "$choice"; }; }

# More repositories

step_init() { new_directory && git init -q "$directory" && echo "$number" >"$directory/new.c"; }
step_init_and_commit() { step_init && cd "$directory" && commit_all nested; }
step_init_over_files() { old_path directory -d && git init -q "$directory"; }
step_init_here() { git init -q; }
step_remove_git() { rm -rf .git; }
step_clone_library() { new_directory && pick choice --depth=1 --no-checkout && git clone -q "$choice" "file://$CODE/library" "$directory"; }

# A linked worktree's objects are the user's, and a checkpoint warns of a clone that borrows those.
step_clone_self() {
  new_directory && pick choice --local --shared
  [[ -d .git ]] || choice=--local
  git clone -q "$choice" . "$directory"
}

step_submodule_add() { new_directory && git submodule -q add "$CODE/library" "$directory"; }
step_submodule_update() { git submodule -q update --init; }
step_submodule_edit() { git submodule -q foreach "echo $number >>a.txt"; }
step_submodule_commit() { git submodule -q foreach "echo $number >>a.txt; git commit -qam inside" && commit_all outside; }
step_submodule_deinit() { git submodule -q deinit --force --all; }
step_submodule_absorb() { step_init_and_commit && cd "$OLDPWD" && git submodule -q add "$CODE/library" "$directory" && git submodule -q absorbgitdirs; }
step_worktree() { new_directory && pick choice --detach "-btree$number" && git worktree add -q "$choice" "$directory"; }
