#include "plugins/transformers/lua/string_search.h"

#include <cstring>

#include "core/base/strings.h"
#include "plugins/transformers/lua/binding.h"

namespace datax {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// The matches of one pattern in one string.
class Search {
 public:
  Search(lua_State* lua, std::string_view subject, std::string_view pattern, bool can_anchor)
      : lua_(lua),
        subject_(subject),
        anchored_(can_anchor && pattern.starts_with('^')),
        budget_(Upvalue<StringSearch>(lua).budget()),
        pattern_(Upvalue<StringSearch>(lua).Compile(pattern.substr(anchored_ ? 1 : 0))) {}

  bool anchored() const { return anchored_; }
  Pattern::Span whole() const { return match_[0]; }

  // Finds the first match at or after `from` that does not end at `previous_end`.
  bool Next(size_t from, size_t previous_end = kNowhere) {
    for (size_t at = from; at <= subject_.size() && (at == from || !anchored_); ++at) {
      if (pattern_->MatchAt(subject_, at, match_, budget_) && whole().end != previous_end) return true;
    }
    return false;
  }

  // 0 is the whole match, and so is 1 if the pattern has no captures.
  void PushCapture(size_t capture) const {
    if (capture == 1 && pattern_->captures() == 0) capture = 0;
    if (capture > pattern_->captures()) throw Fatal("invalid capture index %{} in replacement string", capture);
    const auto [begin, end] = match_[capture];
    if (pattern_->IsPosition(capture)) {
      lua_pushinteger(lua_, static_cast<lua_Integer>(begin) + 1);
    } else {
      PushText(lua_, subject_.substr(begin, end - begin));
    }
  }

  int PushCaptures(size_t at_least) const {
    const size_t count = std::max(pattern_->captures(), at_least);
    luaL_checkstack(lua_, static_cast<int>(count), "too many captures");
    for (size_t capture = 1; capture <= count; ++capture) PushCapture(capture);
    return static_cast<int>(count);
  }

 private:
  lua_State* lua_;
  std::string_view subject_;
  bool anchored_;
  Budget& budget_;
  std::shared_ptr<const Pattern> pattern_;
  Pattern::Match match_;
};

// The third argument as an offset; a negative one counts from the end.
size_t StartOffset(lua_State* lua, std::string_view subject) {
  const lua_Integer start = luaL_optinteger(lua, 3, 1);
  if (start < 0) return static_cast<size_t>(std::max<lua_Integer>(start + std::ssize(subject), 0));
  return static_cast<size_t>(std::max<lua_Integer>(start - 1, 0));
}

int PushNil(lua_State* lua) {
  lua_pushnil(lua);
  return 1;
}

int PushEnds(lua_State* lua, Pattern::Span span) {
  lua_pushinteger(lua, static_cast<lua_Integer>(span.begin) + 1);
  lua_pushinteger(lua, static_cast<lua_Integer>(span.end));
  return 2;
}

int Find(lua_State* lua) {
  const std::string_view subject = CheckText(lua, 1);
  const std::string_view pattern = CheckText(lua, 2);
  const size_t from = StartOffset(lua, subject);
  if (from > subject.size()) return PushNil(lua);
  if (lua_toboolean(lua, 4) != 0 || pattern.find_first_of("^$*+?.([%-") == kNowhere) {
    // Linear in time, unlike string_view::find.
    const void* found = ::memmem(subject.data() + from, subject.size() - from, pattern.data(), pattern.size());
    if (found == nullptr) return PushNil(lua);
    const auto begin = static_cast<size_t>(static_cast<const char*>(found) - subject.data());
    return PushEnds(lua, {begin, begin + pattern.size()});
  }
  Search search(lua, subject, pattern, true);
  if (!search.Next(from)) return PushNil(lua);
  const int ends = PushEnds(lua, search.whole());
  return ends + search.PushCaptures(0);
}

int MatchOnce(lua_State* lua) {
  const std::string_view subject = CheckText(lua, 1);
  Search search(lua, subject, CheckText(lua, 2), true);
  return search.Next(StartOffset(lua, subject)) ? search.PushCaptures(1) : PushNil(lua);
}

// Its further upvalues are the subject, the pattern, the offset to go on from, and whether a match ended there.
int NextMatch(lua_State* lua) {
  Search search(lua, CheckText(lua, lua_upvalueindex(2)), CheckText(lua, lua_upvalueindex(3)), false);
  const auto from = static_cast<size_t>(lua_tointeger(lua, lua_upvalueindex(4)));
  if (!search.Next(from, lua_toboolean(lua, lua_upvalueindex(5)) != 0 ? from : kNowhere)) return 0;
  lua_pushinteger(lua, static_cast<lua_Integer>(search.whole().end));
  lua_replace(lua, lua_upvalueindex(4));
  lua_pushboolean(lua, 1);
  lua_replace(lua, lua_upvalueindex(5));
  return search.PushCaptures(1);
}

int MatchAll(lua_State* lua) {
  const size_t from = StartOffset(lua, CheckText(lua, 1));
  CheckText(lua, 2);
  lua_settop(lua, 2);
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_insert(lua, 1);
  lua_pushinteger(lua, static_cast<lua_Integer>(from));
  lua_pushboolean(lua, 0);
  lua_pushcclosure(lua, Guarded<NextMatch>, 5);
  return 1;
}

void AddText(luaL_Buffer& out, std::string_view text) { luaL_addlstring(&out, text.data(), text.size()); }

void AddTemplate(lua_State* lua, std::string_view text, const Search& search, luaL_Buffer& out) {
  for (size_t escape = text.find('%'); escape != kNowhere; escape = text.find('%')) {
    Upvalue<StringSearch>(lua).budget().Spend(1);
    AddText(out, text.substr(0, escape));
    const char next = escape + 1 < text.size() ? text[escape + 1] : '\0';
    if (next == '%') {
      AddText(out, "%");
    } else if (IsDigit(next)) {
      search.PushCapture(static_cast<size_t>(next - '0'));
      luaL_addvalue(&out);
    } else {
      throw Fatal("invalid use of '%' in replacement string");
    }
    text.remove_prefix(escape + 2);
  }
  AddText(out, text);
}

// Adds what the third argument makes of the current match.
void AddReplacement(lua_State* lua, const Search& search, luaL_Buffer& out) {
  if (lua_isstring(lua, 3) != 0) {
    AddTemplate(lua, CheckText(lua, 3), search, out);
    return;
  }
  if (lua_istable(lua, 3)) {
    search.PushCapture(1);
    lua_gettable(lua, 3);
  } else {
    lua_pushvalue(lua, 3);
    lua_call(lua, search.PushCaptures(1), 1);
  }
  if (lua_toboolean(lua, -1) == 0) {
    lua_pop(lua, 1);
    search.PushCapture(0);
  }
  if (lua_isstring(lua, -1) == 0) throw Fatal("invalid replacement value (a {})", luaL_typename(lua, -1));
  luaL_addvalue(&out);
}

int Substitute(lua_State* lua) {
  const std::string_view subject = CheckText(lua, 1);
  Search search(lua, subject, CheckText(lua, 2), true);
  luaL_argexpected(lua, lua_isstring(lua, 3) || lua_istable(lua, 3) || lua_isfunction(lua, 3), 3,
                   "string/function/table");
  const lua_Integer most = std::min(luaL_optinteger(lua, 4, LUA_MAXINTEGER), search.anchored() ? 1 : LUA_MAXINTEGER);
  luaL_Buffer out;
  luaL_buffinit(lua, &out);
  size_t copied = 0;
  lua_Integer count = 0;
  for (; count < most && search.Next(copied, count == 0 ? kNowhere : copied); ++count) {
    AddText(out, subject.substr(copied, search.whole().begin - copied));
    AddReplacement(lua, search, out);
    copied = search.whole().end;
  }
  AddText(out, subject.substr(copied));
  luaL_pushresult(&out);
  lua_pushinteger(lua, count);
  return 2;
}

}  // namespace

void StringSearch::Install(lua_State* lua) {
  static constexpr auto kFunctions = std::to_array<luaL_Reg>({{"find", Guarded<Find>},
                                                              {"match", Guarded<MatchOnce>},
                                                              {"gmatch", MatchAll},
                                                              {"gsub", Guarded<Substitute>},
                                                              {}});
  lua_getglobal(lua, "string");
  lua_pushlightuserdata(lua, this);
  luaL_setfuncs(lua, kFunctions.data(), 1);
  lua_pop(lua, 1);
}

std::shared_ptr<const Pattern> StringSearch::Compile(std::string_view text) {
  constexpr size_t kCached = 64;
  if (const auto found = cache_.find(text); found != cache_.end()) return found->second;
  budget_.Spend(std::ssize(text));
  if (cache_.size() == kCached) cache_.clear();
  return cache_.emplace(text, std::make_shared<const Pattern>(text)).first->second;
}

}  // namespace datax
