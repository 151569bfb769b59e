package student.hw4;

import java.util.*;

public class LongestWordLadder {
    public static void main(String[] args) throws Exception {
        Words words = new Words();
        List<String> longest = List.of();
        for (String start : words.all) {
            if (start.length() != 4)
                continue;
            Map<String, String> before = words.search(start);
            String farthest = start;
            for (String word : before.keySet())
                farthest = word;
            List<String> ladder = Words.ladderTo(farthest, before);
            if (ladder.size() > longest.size())
                longest = ladder;
        }
        int steps = longest.size() - 1;
        System.out.printf("Longest: from %s to %s in %d steps.%n", longest.get(0), longest.get(steps), steps);
    }
}
