-- The length of a table with holes depends on its layout, and that on the hashes of all its keys.
local tables, keys = {}, {}
for i = 1, 30 do
  tables[i] = {}
  keys[i] = ({ {}, "key" .. i, function() return i end })[i % 3 + 1]
end

belay.on("tick", function()
  local lengths = {}
  keys[math.random(#keys)] = belay.tick() % 2 == 0 and {} or belay.spawn({})
  for i, t in ipairs(tables) do
    for _ = 1, 6 do
      local key = math.random(2) == 1 and math.random(24) or keys[math.random(#keys)]
      t[key] = math.random(5) > 2 or nil
    end
    lengths[i] = #t
  end
  belay.store.sum = ((belay.store.sum or 0) * 31 + lengths[belay.tick() % 30 + 1]) % 1000003
  print(table.concat(lengths, " "))
end)
