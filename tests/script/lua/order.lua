local expect = require("expect")
local same = expect.same

local function by_pairs(t)
  local list = {}
  for _, value in pairs(t) do
    list[#list + 1] = value
  end
  return table.concat(list, " ")
end

local function by_next(t)
  local list = {}
  for _, value in next, t do
    list[#list + 1] = value
  end
  return table.concat(list, " ")
end

belay.on("start", function()
  local entity = belay.spawn({})
  local ordered = { -math.huge, math.mininteger, -1.5, 0, 1, 2.5, math.maxinteger, 2.0 ^ 63, "", "\0", "A", "a", "a\0" }
  for _, key in ipairs({ "abcdefgh", "abcdefghA", "abcdefghi", "\255", false, true, entity, math.abs, print }) do
    ordered[#ordered + 1] = key
  end
  for round = 1, 40 do
    -- Past some number of keys, the iterator keeps them in another way.
    for _, key in ipairs({ {}, function() return round end, coroutine.create(print) }) do
      ordered[#ordered + 1] = key
    end
    local t, expected, shuffled = {}, {}, {}
    for i = 1, #ordered do
      expected[i] = i
      table.insert(shuffled, math.random(i), i)
    end
    for _, i in ipairs(shuffled) do
      t[ordered[i]] = i
    end
    same(by_pairs(t), table.concat(expected, " "))
    same(by_next(t), table.concat(expected, " "))
  end

  -- An iterator over one array, called in the middle of that, follows the order of whatever table it is given.
  local list = { 1, 2, 3 }
  local iterate = pairs(list)
  for key in iterate, list do
    same(iterate({ 1, 2, [1.5] = 0 }, 1), 1.5)
    same(iterate(list, key), key < 3 and key + 1 or nil)
  end

  -- So does one over another array, whatever was walked last.
  for _ in pairs(list) do
  end
  list[1.5] = 0
  same(pairs({})(list, 1), 1.5)

  -- Strings that look like the missing indices of an array are still strings, wherever the table keeps them.
  for size = 1, 6 do
    for mask = 0, 2 ^ size - 1 do
      local mixed, numbers, strings = {}, {}, {}
      for i = 1, size do
        local is_string = mask % 2 ^ i >= 2 ^ (i - 1)
        mixed[is_string and tostring(i) or i] = i
        table.insert(is_string and strings or numbers, i)
      end
      same(by_pairs(mixed), table.concat(table.move(strings, 1, #strings, #numbers + 1, numbers), " "))
    end
  end

  local lookalike = { ["1"] = true }
  iterate = pairs(lookalike)
  same(iterate(lookalike), "1")
  expect.fails("table expected", iterate, 0 / 0, 1)

  -- A loop passes over what it has cleared.
  local seen = {}
  list = { 1, 2, 3, 4, 5, 6, 7, 8 }
  for key in pairs(list) do
    seen[#seen + 1] = key
    list[key], list[key + 1], list[key + 2] = nil, nil, nil
  end
  same(table.concat(seen, " "), "1 4 7")

  local rows = {}
  for i = 1, 1000 do
    rows[i] = { key = math.random(5), index = i }
  end
  table.sort(rows, function(a, b) return a.key < b.key end)
  for i = 2, #rows do
    assert(rows[i - 1].key < rows[i].key or (rows[i - 1].key == rows[i].key and rows[i - 1].index < rows[i].index))
  end
  expect.fails("invalid order function", table.sort, rows, function(a, b) return a.key <= b.key end)

  local t = {}
  same(tostring(t), "table: 00000001")
  same(("%s %p|%-10p|"):format(t, t, print), "table: 00000001 00000001|00000002  |")
  same(tostring(setmetatable({}, { __name = "Thing" })), "Thing: 00000003")
  for _, nan in ipairs({ 0 / 0, -(0 / 0) }) do
    same(("%s %f %g"):format(nan, nan, nan) .. " " .. tostring(nan), "nan nan nan nan")
    same(string.pack("d", nan), string.pack("d", 0 / 0))
  end
  assert(belay.is_empty({}) and not belay.is_empty({ x = false }))
  assert(2 ^ 53 == 9007199254740992 and 10 ^ 15 == 1000000000000000 and 4 ^ 0.5 == 2 and 2 ^ -1074 > 0)
  for base = 2, 20 do
    local exact = 1
    for exponent = 1, 12 do
      exact = exact * base
      assert(base ^ exponent == exact)
    end
  end
  assert(math.log(8, 2) == 3 and math.log(1000, 10) == 3 and math.exp(0) == 1 and math.sin(0) == 0)
end)

expect.finish(1)
