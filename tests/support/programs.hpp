#pragma once

#include <string>
#include <vector>

#include "base/json_view.hpp"
#include "meshsmith/bytes.hpp"

/// Files, and the programs that the tests run.
namespace meshsmith::testing {

/// A temporary folder that goes when the test ends.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    [[nodiscard]] std::string path(std::string_view name = "") const;
    std::string write(std::string_view name, ByteView bytes) const;
    /// Every file and folder under `name`, relative to it and sorted.
    [[nodiscard]] std::vector<std::string> list(std::string_view name = "") const;

private:
    std::string folder_;
};

[[nodiscard]] Bytes read_bytes(const std::string& path);
[[nodiscard]] std::string source_path(std::string_view relative);
[[nodiscard]] std::string program_path();  ///< Of `meshsmith`.
[[nodiscard]] std::string server_path();   ///< Of `meshsmith-server`.

/// The files of one folder of the corpus that end in `ending`; none unless MESHSMITH_CORPUS is set.
[[nodiscard]] std::vector<std::string> corpus_files(std::string_view folder, std::string_view ending);

struct Exit {
    int status = -1;
    std::string out;
    std::string err;
};

/// Returns its process id. What it prints goes to the files "out" and "err".
[[nodiscard]] int start_program(std::vector<std::string> words, const Scratch& scratch);

[[nodiscard]] Exit run_program(std::vector<std::string> words);
[[nodiscard]] Exit run_meshsmith(std::vector<std::string> arguments);

/// What an independent reader in oracles/oracle.js makes of each file. Throws if it fails.
[[nodiscard]] JsonDocument ask_oracle(std::string_view kind, const std::vector<Bytes>& files);

}  // namespace meshsmith::testing
