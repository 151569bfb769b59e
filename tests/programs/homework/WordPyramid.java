package student.hw4;

import java.util.*;

public class WordPyramid {
    static final Map<String, String> spelling = new HashMap<>();

    static String sorted(String word) {
        char[] letters = word.toCharArray();
        Arrays.sort(letters);
        return new String(letters);
    }

    static LinkedList<String> below(String letters) {
        if (letters.length() == 1)
            return new LinkedList<>();
        for (int place = 0; place < letters.length(); place++) {
            String fewer = new StringBuilder(letters).deleteCharAt(place).toString();
            LinkedList<String> rest = spelling.containsKey(fewer) ? below(fewer) : null;
            if (rest != null) {
                rest.addFirst(spelling.get(fewer));
                return rest;
            }
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        for (String word : new Words().all)
            spelling.put(sorted(word), word);
        System.out.print("Enter a word: ");
        String start = new Scanner(System.in).next();
        LinkedList<String> pyramid = below(sorted(start));
        if (pyramid != null)
            pyramid.addFirst(start);
        System.out.println(pyramid == null ? "There is no pyramid." : pyramid.toString());
    }
}
