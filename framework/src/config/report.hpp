#pragma once

#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace penstock::config {

/// One bad value. The message follows the value's name, as in "needs a unit", and never quotes
/// anything that could be a secret.
class Invalid : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

/// What reading a configuration found, so that every fault is told at once. A line that several
/// pipelines cause is kept once.
class Report {
public:
    /// Throws `Error` when there are too many to go on.
    void error(const std::string& place, std::string_view text);
    void warning(const std::string& place, std::string_view text);
    void notice(const std::string& place, std::string_view text);

    /// A likely cause of errors, which is told only beside them.
    void hint(const std::string& place, std::string_view text);

    /// Drops later errors at this place, which would only follow from the one it has.
    void mute(const std::string& place) { muted_.insert(place); }

    /// Runs `read`, and makes an error of the `Invalid` that it throws.
    template <typename Read>
    void attempt(const std::string& place, std::string_view name, const Read& read) {
        try {
            read();
        } catch (const Invalid& fault) {
            error(place, std::string{name} + ' ' + fault.what());
        }
    }

    /// Throws `Error` with this fault and all before it.
    [[noreturn]] void fail(const std::string& place, std::string_view text);
    void throw_if_failed() const;

    /// In the order of their places.
    [[nodiscard]] std::vector<std::string> warnings() const { return lines(warnings_); }
    [[nodiscard]] std::vector<std::string> notices() const { return lines(notices_); }

private:
    struct Line {
        std::string place;
        std::string text;

        bool operator<(const Line& other) const;
    };

    static std::vector<std::string> lines(const std::set<Line>& found);
    [[nodiscard]] std::string failure() const;

    std::set<Line> errors_;
    std::set<Line> hints_;
    std::set<Line> warnings_;
    std::set<Line> notices_;
    std::set<std::string> muted_;
};

/// A name in quotes, cut where it stops looking like one: a slip such as `password:abc` puts a
/// secret in a key.
std::string quoted_name(std::string_view name);

/// `; did you mean "x"?` if one of `known` is close to `name`, else nothing.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

}  // namespace penstock::config
