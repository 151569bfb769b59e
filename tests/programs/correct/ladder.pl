# A shortest CAT-DOG ladder, by breadth-first search from END.
# Two words are a step apart when their sorted letters differ, but agree once each loses one.
use strict;
use warnings;

sub rests {
    my ($key) = @_;
    return map { substr($key, 0, $_) . substr($key, $_ + 1) } 0 .. length($key) - 1;
}

my ($dictionary, $start, $end) = @ARGV;
my (%key, %leaving);
open my $file, '<', $dictionary or die "$dictionary: $!";
while (my $word = <$file>) {
    chomp $word;
    $key{$word} = join '', sort split //, $word;
    push @{ $leaving{$_} }, $word for rests($key{$word});
}

my %toward_end = ($end => $end);
my @queue      = ($end);
while (my $word = shift @queue) {
    for my $other (map { @{ $leaving{$_} } } rests($key{$word})) {
        next if $toward_end{$other} || $key{$other} eq $key{$word};
        $toward_end{$other} = $word;
        push @queue, $other;
    }
}

if (!$toward_end{$start}) {
    print "none\n";
    exit;
}
for (my $word = $start; $word ne $end; $word = $toward_end{$word}) { print "$word\n" }
print "$end\n";
