package student.hw4;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;

class Words {
    final Set<String> all = new HashSet<>(Files.readAllLines(Path.of("words.english.txt")));
    private final Map<String, List<String>> neighbours = new HashMap<>();

    Words() throws IOException {}

    /** For each word that can be reached, the one before it. The farthest comes last. */
    LinkedHashMap<String, String> search(String start) {
        LinkedHashMap<String, String> before = new LinkedHashMap<>();
        Deque<String> queue = new ArrayDeque<>(List.of(start));
        before.put(start, null);
        while (!queue.isEmpty()) {
            String word = queue.remove();
            for (String next : neighbours.computeIfAbsent(word, this::stepsFrom))
                if (!before.containsKey(next)) {
                    before.put(next, word);
                    queue.add(next);
                }
        }
        return before;
    }

    static List<String> ladderTo(String end, Map<String, String> before) {
        LinkedList<String> ladder = new LinkedList<>();
        for (String word = end; word != null; word = before.get(word))
            ladder.addFirst(word);
        return ladder;
    }

    private List<String> stepsFrom(String word) {
        List<String> steps = new ArrayList<>();
        for (int place = 0; place < word.length(); place++) {
            char[] letters = word.toCharArray();
            for (letters[place] = 'a'; letters[place] <= 'z'; letters[place]++)
                if (all.contains(new String(letters)))
                    steps.add(new String(letters));
        }
        return steps;
    }
}
