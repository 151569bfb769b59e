// A shortest CAT-DOG ladder, by breadth-first search from END.
// Two words are a step apart when their sorted letters differ, but agree once each loses one.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <string>
#include <unordered_map>
#include <vector>

static std::string sorted(std::string word) {
    std::sort(word.begin(), word.end());
    return word;
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    const std::string start = argv[2], end = argv[3];
    std::unordered_map<std::string, std::vector<std::string>> leaving;
    std::ifstream file(argv[1]);
    for (std::string word; file >> word;)
        for (size_t i = 0; i < word.size(); i++) leaving[sorted(word).erase(i, 1)].push_back(word);

    std::unordered_map<std::string, std::string> toward_end{{end, end}};
    std::vector<std::string> queue{end};
    for (size_t head = 0; head < queue.size(); head++) {
        const std::string word = queue[head], key = sorted(word);
        for (size_t i = 0; i < key.size(); i++)
            for (const auto &other : leaving[std::string(key).erase(i, 1)])
                if (!toward_end.count(other) && sorted(other) != key) {
                    toward_end[other] = word;
                    queue.push_back(other);
                }
    }

    if (!toward_end.count(start)) {
        std::cout << "none\n";
        return 0;
    }
    for (std::string word = start; word != end; word = toward_end[word]) std::cout << word << '\n';
    std::cout << end << '\n';
}
