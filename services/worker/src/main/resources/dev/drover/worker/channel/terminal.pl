# Runs a program on a new pseudo-terminal, and relays between that and two pipes.
#
#   arguments  ROWS COLUMNS PROGRAM [ARGUMENT...]
#   stdin      messages of a header (32 bits of length, 16 of rows, 16 of columns, big-endian) and
#              that many typed bytes. Rows other than 0 are a new size. Its end hangs up.
#   stdout     one NUL once the terminal exists, and then all that the terminal shows
#   exit code  the program's, or 128 plus the signal that ended it
#
# It uses only modules of Debian's perl-base.
use strict;
use Fcntl qw(F_GETFL F_SETFL O_NOCTTY O_NONBLOCK O_RDWR);
use POSIX ();

my %IOCTLS = (
  linux => {TIOCSPTLCK => 0x40045431, TIOCGPTN => 0x80045430, TIOCSCTTY => 0x540E, TIOCSWINSZ => 0x5414},
  darwin => {
    TIOCPTYGRANT => 0x20007454, TIOCPTYUNLK => 0x20007452, TIOCPTYGNAME => 0x40807453,
    TIOCSCTTY => 0x20007461, TIOCSWINSZ => 0x80087467,
  },
);
my $IUTF8 = 0x4000;
my $HEADER_BYTES = 8;
my $CHUNK_BYTES = 64 * 1024;

# More than a terminal holds. A background job that floods it must not put off the end.
my $LAST_BYTES = 256 * 1024;

my $ioctls = $IOCTLS{$^O} or die "terminals need Linux or macOS, and this is $^O\n";

# Returns what the system has written into the argument.
sub control {
  my ($handle, $name, $argument) = @_;
  ioctl($handle, $ioctls->{$name}, $argument) or die "$name failed: $!\n";
  return $argument;
}

sub resize {
  my ($terminal, $rows, $columns) = @_;
  control($terminal, 'TIOCSWINSZ', pack('S4', $rows, $columns, 0, 0));
}

sub open_terminal {
  sysopen(my $master, '/dev/ptmx', O_RDWR | O_NOCTTY) or die "/dev/ptmx cannot be opened: $!\n";
  my $path;
  if ($^O eq 'linux') {
    control($master, 'TIOCSPTLCK', pack('i', 0));
    $path = '/dev/pts/' . unpack('I', control($master, 'TIOCGPTN', pack('I', 0)));
  } else {
    control($master, $_, 0) for qw(TIOCPTYGRANT TIOCPTYUNLK);
    $path = unpack('Z*', control($master, 'TIOCPTYGNAME', "\0" x 128));
  }
  sysopen(my $slave, $path, O_RDWR | O_NOCTTY) or die "$path cannot be opened: $!\n";

  # Backspace then erases a whole character.
  my $modes = POSIX::Termios->new;
  $modes->getattr(fileno $slave);
  $modes->setiflag($modes->getiflag | $IUTF8);
  $modes->setattr(fileno $slave, POSIX::TCSANOW());
  return ($master, $slave);
}

sub exit_code {
  my ($status) = @_;
  return $status & 127 ? 128 + ($status & 127) : $status >> 8;
}

# Returns a pipe that gives one byte once the program has the terminal, and ends when the program
# does. A process in between waits for that, as Perl's select can miss a SIGCHLD.
sub start {
  my ($master, $slave, @program) = @_;
  my $waiter = open(my $life, '-|') // die "no process can be started: $!\n";
  return $life if $waiter;

  close $master;
  my $pid = fork // die "no process can be started: $!\n";
  if ($pid) {
    waitpid($pid, 0);
    POSIX::_exit(exit_code($?));
  }
  POSIX::setsid();
  control($slave, 'TIOCSCTTY', 0);
  $SIG{$_} = 'DEFAULT' for qw(HUP INT QUIT PIPE TSTP TTIN TTOU);
  POSIX::write(1, "\0", 1);
  POSIX::dup2(fileno $slave, $_) for 0 .. 2;
  exec {$program[0]} @program or die "$program[0] cannot be run: $!\n";
}

# Appends what can be read now. False at the end of the file.
sub fill {
  my ($handle, $buffer) = @_;
  my $count = sysread($handle, $$buffer, $CHUNK_BYTES, length $$buffer);
  return $count // ($! == POSIX::EAGAIN() || $! == POSIX::EINTR());
}

# Removes what can be written now, and everything if nobody will ever read it.
sub drain {
  my ($handle, $buffer) = @_;
  my $count = syswrite($handle, $$buffer);
  $count //= $! == POSIX::EAGAIN() || $! == POSIX::EINTR() ? 0 : length $$buffer;
  substr($$buffer, 0, $count, '');
}

sub bits {
  my $bits = '';
  vec($bits, fileno $_, 1) = 1 for @_;
  return $bits;
}

# Returns when the program has ended, with what is still to be shown. Neither direction ever waits
# for the other, and each is read only once its last chunk has been passed on.
sub relay {
  my ($master, $life) = @_;
  my ($messages, $typed, $shown, $connected) = ('', '', '', 1);
  while (1) {
    while ($typed eq '' && length $messages >= $HEADER_BYTES) {
      my ($length, $rows, $columns) = unpack('Nnn', $messages);
      last if length $messages < $HEADER_BYTES + $length;
      $typed = substr(substr($messages, 0, $HEADER_BYTES + $length, ''), $HEADER_BYTES);
      resize($master, $rows, $columns) if $rows && $connected;
    }
    my $readable = bits($life, $typed eq '' ? \*STDIN : (), $shown eq '' && $connected ? $master : ());
    my $writable = bits($typed ne '' ? $master : (), $shown ne '' ? \*STDOUT : ());
    next if select($readable, $writable, undef, undef) < 0;

    return $shown if vec($readable, fileno $life, 1);
    drain($master, \$typed) if vec($writable, fileno $master, 1);
    $connected = fill($master, \$shown) if vec($readable, fileno $master, 1);
    drain(\*STDOUT, \$shown) if $shown ne '';
    if (vec($readable, fileno STDIN, 1)) {
      fill(\*STDIN, \$messages) or POSIX::_exit(128 + POSIX::SIGHUP());
    }
  }
}

my ($rows, $columns, @program) = @ARGV;
# The slave stays open here too, so a program may close its terminal and open it again.
my ($master, $slave) = open_terminal();
resize($slave, $rows, $columns);
my $life = start($master, $slave, @program);
# PERL_UNICODE would have these decoded.
binmode $_ for \*STDIN, \*STDOUT, $master, $life;
sysread($life, my $started, 1) or exit 1;
syswrite(STDOUT, $started);

fcntl($_, F_SETFL, fcntl($_, F_GETFL, 0) | O_NONBLOCK) for \*STDOUT, $master;
my $shown = relay($master, $life);
1 while length $shown < $LAST_BYTES && sysread($master, $shown, $CHUNK_BYTES, length $shown);
while ($shown ne '') {
  select(undef, my $writable = bits(\*STDOUT), undef, undef);
  drain(\*STDOUT, \$shown);
}
close $life;
exit exit_code($?);
