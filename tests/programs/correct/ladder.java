// A shortest CAT-DOG ladder, by breadth-first search from END.
// Two words are a step apart when their sorted letters differ, but agree once each loses one.
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.*;

public class ShortestLadder {
    static String sorted(String word) {
        char[] letters = word.toCharArray();
        Arrays.sort(letters);
        return new String(letters);
    }

    static String without(String key, int index) {
        return new StringBuilder(key).deleteCharAt(index).toString();
    }

    public static void main(String[] args) throws IOException {
        String start = args[1], end = args[2];
        Map<String, List<String>> leaving = new HashMap<>();
        for (String word : Files.readAllLines(Paths.get(args[0]))) {
            String key = sorted(word);
            for (int i = 0; i < key.length(); i++)
                leaving.computeIfAbsent(without(key, i), rest -> new ArrayList<>()).add(word);
        }

        Map<String, String> towardEnd = new HashMap<>();
        towardEnd.put(end, end);
        Deque<String> queue = new ArrayDeque<>(towardEnd.keySet());
        while (!queue.isEmpty()) {
            String word = queue.remove(), key = sorted(word);
            for (int i = 0; i < key.length(); i++)
                for (String other : leaving.get(without(key, i)))
                    if (!towardEnd.containsKey(other) && !sorted(other).equals(key)) {
                        towardEnd.put(other, word);
                        queue.add(other);
                    }
        }

        if (!towardEnd.containsKey(start)) {
            System.out.println("none");
            return;
        }
        for (String word = start; !word.equals(end); word = towardEnd.get(word))
            System.out.println(word);
        System.out.println(end);
    }
}
