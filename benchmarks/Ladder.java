import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Shortest ladders, by breadth-first search through the groups of words that share a stem. */
public class Ladder {
    static String letters(String word) {
        char[] letters = word.toCharArray();
        Arrays.sort(letters);
        return new String(letters);
    }

    static String without(String letters, int place) {
        return new StringBuilder(letters).deleteCharAt(place).toString();
    }

    public static void main(String[] arguments) throws Exception {
        Map<String, List<String>> byStem = new HashMap<>();
        Map<String, String> sorted = new HashMap<>();
        for (String word : Files.readAllLines(Path.of(arguments[0]))) {
            sorted.put(word, letters(word));
            for (int place = 0; place < word.length(); place++) {
                String stem = without(sorted.get(word), place);
                byStem.putIfAbsent(stem, new ArrayList<>());
                byStem.get(stem).add(word);
            }
        }

        String start = arguments[1], end = arguments[2];
        Map<String, String> towardsEnd = new HashMap<>();
        towardsEnd.put(end, null);
        ArrayDeque<String> queue = new ArrayDeque<>(List.of(end));
        while (!queue.isEmpty() && !towardsEnd.containsKey(start)) {
            String word = queue.remove(), letters = sorted.get(word);
            for (int place = 0; place < word.length(); place++)
                for (String other : byStem.get(without(letters, place)))
                    if (!towardsEnd.containsKey(other) && !sorted.get(other).equals(letters)) {
                        towardsEnd.put(other, word);
                        queue.add(other);
                    }
        }
        if (!towardsEnd.containsKey(start))
            System.out.println("none");
        else
            for (String word = start; word != null; word = towardsEnd.get(word))
                System.out.println(word);
    }
}
