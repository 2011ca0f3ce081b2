#include "support/programs.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "os/files.hpp"

namespace meshsmith::testing {

namespace fs = std::filesystem;

Scratch::Scratch() : folder_(fs::temp_directory_path() / "meshsmith-test-XXXXXX") {
    if (!mkdtemp(folder_.data())) throw std::runtime_error("cannot make a temporary folder");
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

std::string Scratch::path(std::string_view name) const {
    return concat(folder_, "/", name);
}

std::string Scratch::write(std::string_view name, ByteView bytes) const {
    fs::create_directories(fs::path(path(name)).parent_path());
    fs::remove(path(name));
    os::write_new_file(path(name), bytes).value();
    return path(name);
}

std::vector<std::string> Scratch::list(std::string_view name) const {
    std::vector<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(path(name)))
        names.push_back(fs::relative(entry.path(), path(name)));
    std::ranges::sort(names);
    return names;
}

Bytes read_bytes(const std::string& path) {
    const auto content = os::read_file(path, 1 << 28);
    if (!content) throw std::runtime_error(content.error().message);
    return {content->bytes.begin(), content->bytes.end()};
}

std::string source_path(std::string_view relative) {
    return concat(MESHSMITH_SOURCE, "/", relative);
}

std::string program_path() {
    return MESHSMITH_PROGRAMS "/meshsmith";
}

std::string server_path() {
    return MESHSMITH_PROGRAMS "/meshsmith-server";
}

std::vector<std::string> corpus_files(std::string_view folder, std::string_view ending) {
    std::vector<std::string> files;
    if (const char* corpus = std::getenv("MESHSMITH_CORPUS"); corpus && *corpus)
        for (const auto& entry : fs::directory_iterator(fs::path(corpus) / folder))
            if (entry.path().string().ends_with(ending)) files.push_back(entry.path());
    std::ranges::sort(files);
    return files;
}

int start_program(std::vector<std::string> words, const Scratch& scratch) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch.path("out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch.path("err").c_str(), O_WRONLY | O_CREAT, 0600);
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    const int failure = posix_spawnp(&child, pointers.front(), &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw std::runtime_error("cannot run " + words.front());
    return child;
}

Exit run_program(std::vector<std::string> words) {
    const Scratch scratch;
    int status = 0;
    waitpid(start_program(std::move(words), scratch), &status, 0);
    return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
            .out = std::string(text_of(read_bytes(scratch.path("out")))),
            .err = std::string(text_of(read_bytes(scratch.path("err"))))};
}

Exit run_meshsmith(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), program_path());
    return run_program(std::move(arguments));
}

JsonDocument ask_oracle(std::string_view kind, const std::vector<Bytes>& files) {
    const Scratch scratch;
    std::vector<std::string> words{"node", source_path("tests/oracles/oracle.js"), std::string(kind)};
    for (const Bytes& file : files) words.push_back(scratch.write(std::to_string(words.size()), file));
    const Exit exit = run_program(words);
    if (exit.status != 0) throw std::runtime_error("the independent reader failed: " + exit.err);
    return parse_json(exit.out).value();
}

}  // namespace meshsmith::testing
