#include "config/document.hpp"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "config/limits.hpp"
#include "config/substitution.hpp"
#include "config/text.hpp"

namespace penstock::config {
namespace {

/// Builds the tree from the parser's events. yaml-cpp's own tree accepts duplicate keys, has no
/// merge keys, and can hold cycles; here an alias is a copy, paid for from one budget.
class TreeBuilder final : public YAML::EventHandler {
public:
    TreeBuilder(const std::string& name, const std::filesystem::path& directory, Report& report)
        : name_{name}, directory_{directory}, report_{report}, root_{.place = name} {}

    Node take_root() { return std::move(root_); }

    [[nodiscard]] std::string place(const YAML::Mark& mark) const {
        return absl::StrCat(name_, ":", mark.line + 1, ":", mark.column + 1);
    }

    /// Of the latest event.
    [[nodiscard]] const YAML::Mark& mark() const { return mark_; }

    void OnDocumentStart(const YAML::Mark&) override { anchors_.clear(); }
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        add(start(Node::Kind::Null, mark, ""), anchor);
    }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override {
        auto node = start(Node::Kind::Scalar, mark, tag);
        try {
            node.scalar = expects_key() ? value : substitute(value, directory_);
            if (absl::StrContains(value, '\0') || !to_utf8(value, "UTF-8")) {
                throw Invalid{"this is not UTF-8 text; save the file as UTF-8"};
            }
        } catch (const Invalid& fault) {
            report_.error(node.place, fault.what());
            report_.mute(node.place);
        }
        spend(0, node.scalar.size());
        add(std::move(node), anchor);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        mark_ = mark;
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) fail("an alias cannot stand inside its own anchor");
        add(copy(found->second), YAML::NullAnchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override {
        open_.push_back({start(Node::Kind::List, mark, tag), anchor});
    }

    void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override {
        open_.push_back({start(Node::Kind::Map, mark, tag), anchor});
    }

    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    /// A list or map whose end has not come yet.
    struct Open {
        Node node;
        YAML::anchor_t anchor;
        /// The key that waits for its value.
        std::optional<Node> key;
        std::map<std::string, std::string> key_places;
        std::vector<Node> merged;
    };

    [[noreturn]] void fail(std::string_view text) { report_.fail(place(mark_), text); }

    [[nodiscard]] bool expects_key() const {
        return !open_.empty() && open_.back().node.kind == Node::Kind::Map && !open_.back().key;
    }

    void spend(std::size_t nodes, std::size_t bytes) {
        nodes_ += nodes;
        bytes_ += bytes;
        if (nodes_ <= limits::nodes && bytes_ <= limits::expanded_bytes) return;
        fail(absl::StrCat("with aliases and ${...} expanded, the file passes the limit of ",
                          limits::nodes, " values or ", limits::expanded_bytes >> 20, " MiB"));
    }

    void check_depth(std::size_t depth) {
        if (depth > limits::depth) fail(absl::StrCat("nested past the limit of ", limits::depth));
    }

    void spend_on_tree(const Node& node, std::size_t depth) {
        check_depth(depth);
        spend(1, node.key.size() + node.scalar.size());
        for (const auto& child : node.children) spend_on_tree(child, depth + 1);
    }

    Node copy(const Node& node) {
        spend_on_tree(node, open_.size());
        return node;
    }

    Node start(Node::Kind kind, const YAML::Mark& mark, const std::string& tag) {
        mark_ = mark;
        check_depth(open_.size());
        spend(1, 0);
        if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
            report_.error(place(mark), "a value that starts with ! needs quotes");
            report_.mute(place(mark));
        }
        return {.kind = kind, .place = place(mark)};
    }

    void close() {
        auto closed = std::move(open_.back());
        open_.pop_back();
        for (auto& entry : closed.merged) {
            const bool is_new = closed.key_places.emplace(entry.key, entry.key_place).second;
            if (is_new) closed.node.children.push_back(std::move(entry));
        }
        add(std::move(closed.node), closed.anchor);
    }

    void add(Node node, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) anchors_[anchor] = copy(node);
        if (open_.empty()) {
            set_root(std::move(node));
        } else if (expects_key()) {
            if (node.kind != Node::Kind::Scalar) {
                report_.fail(node.place,
                             "a key must be text; quote a key that is null or ~, "
                             "and a value that starts with {");
            }
            open_.back().key = std::move(node);
        } else if (open_.back().key) {
            add_entry(open_.back(), std::move(node));
        } else {
            open_.back().node.children.push_back(std::move(node));
        }
    }

    void set_root(Node node) {
        if (node.kind == Node::Kind::Null) return;
        if (root_.kind != Node::Kind::Null) {
            report_.fail(node.place, "a second document starts here; remove the --- above it");
        }
        root_ = std::move(node);
    }

    void add_entry(Open& map, Node value) {
        value.key = std::move(map.key->scalar);
        value.key_place = std::move(map.key->place);
        map.key.reset();
        // The parser marks a missing value at whatever follows it.
        if (value.kind == Node::Kind::Null) value.place = value.key_place;
        const auto [first, is_new] = map.key_places.emplace(value.key, value.key_place);
        if (!is_new) {
            report_.error(value.key_place,
                          absl::StrCat("duplicate key ", quoted_name(value.key), ", first at ",
                                       first->second, "; remove one"));
        } else if (value.key != "<<") {
            map.node.children.push_back(std::move(value));
        } else if (value.kind == Node::Kind::List) {
            for (auto& source : value.children) merge(map, std::move(source));
        } else {
            merge(map, std::move(value));
        }
    }

    void merge(Open& map, Node source) {
        if (source.kind == Node::Kind::Map) {
            std::ranges::move(source.children, std::back_inserter(map.merged));
        } else {
            report_.error(source.place, "<< takes a map or a list of maps, as in <<: *defaults");
        }
    }

    const std::string& name_;
    const std::filesystem::path& directory_;
    Report& report_;
    Node root_;
    std::vector<Open> open_;
    std::map<YAML::anchor_t, Node> anchors_;
    YAML::Mark mark_;
    std::size_t nodes_ = 0;
    std::size_t bytes_ = 0;
};

std::string_view line_of(std::string_view text, int number) {
    for (const std::string_view line : absl::StrSplit(text, '\n')) {
        if (number-- == 0) return line;
    }
    return {};
}

/// The parser's complaint, with the likely cause.
std::string explain(const YAML::Exception& fault, std::string_view line) {
    // What follows a colon in its messages is from the file, and may be part of a password.
    const auto complaint = "not valid YAML: " + fault.msg.substr(0, fault.msg.find(':'));
    const auto indent = line.substr(0, line.find_first_not_of(" \t"));
    if (absl::StrContains(indent, '\t')) return complaint + "; indent with spaces, not tabs";
    if (absl::StrContains(fault.msg, "escape")) {
        return complaint + "; put a value with a backslash in single quotes";
    }
    if (absl::StrContains(fault.msg, "flow") && absl::StrContains(line, "${")) {
        return complaint + "; inside {} or [], put \"${...}\" in quotes";
    }
    return complaint + "; check the indentation, and quote a value with : # * & { or [ in it";
}

}  // namespace

Node read_document(const std::string& yaml, const std::string& name,
                   const std::filesystem::path& directory, Report& report) {
    const auto text = settings_text(yaml, name, report);
    // Without an end marker, yaml-cpp lets an unclosed quote swallow the rest of the file.
    std::istringstream stream{text + (text.ends_with('\n') ? "...\n" : "\n...\n")};
    TreeBuilder builder{name, directory, report};
    try {
        YAML::Parser parser{stream};
        // On a stray comma it reports empty documents for ever, without moving on.
        for (int previous = -1; parser.HandleNextDocument(builder);) {
            if (std::exchange(previous, builder.mark().pos) == builder.mark().pos) {
                throw YAML::ParserException{builder.mark(), "unexpected text"};
            }
        }
    } catch (const YAML::Exception& fault) {
        if (fault.msg == YAML::ErrorMsg::DOC_IN_SCALAR) {
            report.fail(builder.place(builder.mark()), "a quote here or below is never closed");
        }
        report.fail(builder.place(fault.mark), explain(fault, line_of(text, fault.mark.line)));
    }
    return builder.take_root();
}

}  // namespace penstock::config
