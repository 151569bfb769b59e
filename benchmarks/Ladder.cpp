// A breadth-first search, as a contestant would write it.
#include <bits/stdc++.h>
using namespace std;

// Two words are a step apart if they share one of these, and are no anagrams.
static string stem(string letters, size_t without) { return letters.erase(without, 1); }

static string sorted(string word) {
    sort(word.begin(), word.end());
    return word;
}

int main(int, char **argv) {
    ifstream dictionary(argv[1]);
    unordered_map<string, vector<string>> words;
    for (string word; dictionary >> word;)
        for (size_t i = 0; i < word.size(); i++) words[stem(sorted(word), i)].push_back(word);

    string start = argv[2], end = argv[3];
    unordered_map<string, string> next{{end, ""}};
    queue<string> waiting;
    for (waiting.push(end); !waiting.empty() && !next.count(start); waiting.pop()) {
        string letters = sorted(waiting.front());
        for (size_t i = 0; i < letters.size(); i++)
            for (auto &word : words[stem(letters, i)])
                if (!next.count(word) && sorted(word) != letters) {
                    next[word] = waiting.front();
                    waiting.push(word);
                }
    }
    if (!next.count(start)) cout << "none\n";
    else for (string word = start; !word.empty(); word = next[word]) cout << word << '\n';
}
