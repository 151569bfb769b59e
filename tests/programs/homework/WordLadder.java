package student.hw4;

import java.util.*;

public class WordLadder {
    public static void main(String[] args) throws Exception {
        Scanner in = new Scanner(System.in);
        System.out.print("Start word: ");
        String start = in.next();
        System.out.print("End word: ");
        String end = in.next();
        Map<String, String> before = new Words().search(start);
        System.out.printf("Looking for a ladder from %s to %s%n", start, end);
        if (before.containsKey(end))
            System.out.println(String.join(" -> ", Words.ladderTo(end, before)).toUpperCase());
        else
            System.out.println("No ladder exists.");
    }
}
