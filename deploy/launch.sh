# shellcheck shell=sh
# Starts Drover's JVM. The checkout's ./drover and the archive's bin/drover both source this file.
# An "install" is a directory with drover.jar, lib/ and commands/.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  echo "drover: $1" >&2
  exit 1
}

command -v "$java" >/dev/null || fail "Drover needs Java 17 or later. Install it, or set JAVA_HOME."

# Takes the lock of the directory $1 until this subshell exits. Fails if a live process holds it.
try_lock() {
  lock=$1/lock
  if holder=$(readlink "$lock"); then
    if [ "$holder" != $$ ] && { kill -0 "$holder" || ps -p "$holder"; } >/dev/null 2>&1; then return 1; fi
    rm -f "$lock"
  fi
  ln -s $$ "$lock" 2>/dev/null || return 1
  trap 'rm -f "$lock"' EXIT
  trap 'exit 130' INT TERM
}

await_lock() {
  waited=0
  until try_lock "$1"; do
    waited=$((waited + 1))
    [ $waited -lt 1800 ] || fail "Cannot take $1/lock. If no other drover command is running, delete it."
    sleep 1
  done
}

is_writable() {
  mkdir -p "$1" 2>/dev/null && [ -w "$1" ]
}

# Sets the variables that describe the install $1.
use_install() {
  install=$1
  # With a wildcard, the JVM would take the file system's order, which differs from one container to the next.
  short_class_path=
  for jar in "$install"/commands/*.jar; do
    short_class_path=${short_class_path:+$short_class_path:}$jar
  done
  # Class archives fit one build of the JVM, and jars at one path.
  key=$({
    "$java" -Xinternalversion 2>/dev/null || true
    echo "$install"
  } | cksum)
  key=${key%% *}
  own_archives=$install/class-archives/$key
  cached_archives=${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/drover/class-archives/$key
}

# Whether the directory $1 was prepared for the present jars. Its stamp has the time of drover.jar.
is_prepared() {
  [ -f "$1/stamp" ] && ! [ "$1/stamp" -nt "$install/drover.jar" ] && ! [ "$1/stamp" -ot "$install/drover.jar" ]
}

# Sets $archives to where this user can prepare class archives, if there is such a place.
pick_writable_archives() {
  for archives in "$own_archives" "$cached_archives"; do
    if is_writable "${archives%/*}"; then return 0; fi
  done
  return 1
}

# Runs a server and the common commands, and archives the classes that they load, in the directory $1.
archive_classes() {
  env -i PATH="$PATH" HOME="$1/rehearsal" "$java" "-XX:DumpLoadedClassList=$1/classes.txt" \
    -cp "$install/drover.jar" dev.drover.launcher.Rehearsal &&
    env -i PATH="$PATH" "$java" -Xshare:dump "-XX:SharedClassListFile=$1/classes.txt" \
      "-XX:SharedArchiveFile=$1/classes.jsa" -cp "$install/drover.jar" &&
    grep -vE 'kafka|scala|netty|vertx|google|drover/(agent|gateway|modules|proto|worker)' \
      "$1/classes.txt" >"$1/commands.txt" &&
    env -i PATH="$PATH" "$java" -Xshare:dump "-XX:SharedClassListFile=$1/commands.txt" \
      "-XX:SharedArchiveFile=$1/commands.jsa" -cp "$short_class_path"
}

# Fills $archives, whose parent's lock the caller holds. A failure is stamped too, so that no start repeats it.
prepare() {
  umask 022
  draft=${archives%/*}/draft.$$
  rm -rf "${archives%/*}"/draft.*
  mkdir "$draft" || return 1
  touch -r "$install/drover.jar" "$draft/stamp"
  # On a file system with coarser times than the install's, every start would prepare again.
  is_prepared "$draft" || return 1
  echo "Preparing Drover for quick starts with this Java. This takes about half a minute, once." >&2
  archive_classes "$draft" </dev/null >"$draft/log" 2>&1 || rm -f "$draft"/*.jsa
  rm -rf "$draft/rehearsal" "$archives"
  mv "$draft" "$archives"
  # shellcheck disable=SC2012 # The names are numbers.
  (cd "${archives%/*}" && ls -dt [0-9]* | tail -n +4 | xargs rm -rf)
  [ -f "$archives/commands.jsa" ] || {
    echo "drover: Preparing failed, so Drover will start more slowly. See $archives/log, then run 'drover --prepare'." >&2
    return 1
  }
}

# What 'drover --prepare' does.
prepare_now() {
  pick_writable_archives || fail "Cannot write to $install or to ${cached_archives%/*}. Run this as the owner of either."
  (
    await_lock "${archives%/*}"
    { is_prepared "$archives" && [ -f "$archives/commands.jsa" ]; } || prepare
  )
}

# Sets $archives to prepared class archives, or fails. A start never waits while another prepares them.
find_or_prepare_archives() {
  for archives in "$own_archives" "$cached_archives"; do
    if is_prepared "$archives" && [ -r "$archives/commands.jsa" ]; then return 0; fi
  done
  [ "${DROVER_AUTO_PREPARE:-true}" != false ] && pick_writable_archives &&
    (try_lock "${archives%/*}" && ! is_prepared "$archives" && prepare)
}

# Sets $tuning to the JVM's options for the command $1.
tune() {
  # A server's compiler inlines less than usual: Kafka's and Netty's deep calls would keep it busy for minutes.
  case $1 in
  serve | gateway | worker | discovery | broker)
    tuning='-Xms128m -XX:+ExitOnOutOfMemoryError -XX:MaxInlineLevel=6 -XX:InlineSmallCode=800 -XX:FreqInlineSize=150'
    ;;
  # Moving the class archive to a random address would add a tenth to a short command.
  *) tuning='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0' ;;
  esac

  # Otherwise the optimizing compiler spends a fifth of the start of 'serve' on code that runs only then.
  if [ "$1" = serve ]; then
    tuning="$tuning -XX:Tier4InvocationThreshold=30000 -XX:Tier4MinInvocationThreshold=4000 -XX:Tier4CompileThreshold=60000"
  fi

  # The heap of 'serve' is small, and this collector keeps it so. With less room for young objects,
  # a flood of events would spend a fifth of its time in collections.
  case "$1 ${DROVER_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-}" in
  *+Use*GC*) ;;
  'serve '*-Xm[nsx]* | 'serve '*HeapSize*) tuning="$tuning -XX:+UseSerialGC" ;;
  'serve '*) tuning="$tuning -XX:+UseSerialGC -Xms192m -XX:NewSize=88m" ;;
  esac
}

# launch SCRIPT INSTALL ARGUMENT...: becomes Drover. SCRIPT is what Drover runs to start itself again.
launch() {
  launcher=$1
  use_install "$2"
  shift 2

  # With stdin closed, the first file that the JVM opens would be read as stdin.
  { true 3<&0; } 2>/dev/null || exec </dev/null

  # In the POSIX locale, the JVM would garble every argument and path that is not ASCII.
  case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
  C | POSIX) export LC_ALL=C.UTF-8 ;;
  esac

  if [ "$*" = --prepare ]; then
    prepare_now
    exit
  fi
  tune "${1:-}"

  # These commands only call a gateway. The JDK's HTTP client opens every jar, so they are given few.
  # They format nothing by locale, and end before most compiled code would pay.
  case ${1:-} in
  answer | delete | diff | download | exec | export | files | fork | handoff | interrupt | logs | park | publish | put | \
    queue | requests | restart | resume | search | sessions | set | share | status | stop | turns | usage | wait | workers)
    archive=commands.jsa
    tuning="$tuning -XX:CompileThresholdScaling=4 -Djava.locale.providers=SPI"
    set -- -cp "$short_class_path" dev.drover.launcher.Main "$@"
    ;;
  *)
    archive=classes.jsa
    set -- -jar "$install/drover.jar" "$@"
    ;;
  esac

  find_or_prepare_archives || archive=

  # shellcheck disable=SC2086 # The two unquoted variables are lists of options.
  exec "$java" ${archive:+"-XX:SharedArchiveFile=$archives/$archive"} -Xshare:auto \
    -Xlog:disable -Xlog:all=error:stderr '-Xlog:cds*=off:stderr' -XX:-UsePerfData -Djdk.console=java.base \
    --enable-native-access=ALL-UNNAMED $tuning ${DROVER_JAVA_OPTS:-} "-Ddrover.launcher=$launcher" "$@"
}
