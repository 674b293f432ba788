-- Compare-and-swap on each of KEYS. It knows nothing of rates.
-- ARGV has four strings a key: expected, record, milliseconds to keep it, claim. '' means none.
-- With no record, it only reads. It returns the time, then for each key 1 if the record was
-- written, or else what is stored.
local call, args = redis.call, ARGV
local answers, found, changed = call('TIME'), call('MGET', unpack(KEYS)), {}
for index, key in ipairs(KEYS) do
  local at = 4 * index
  local expected, record, keep_for, claim = args[at - 3], args[at - 2], args[at - 1], args[at]
  -- A key may come twice.
  local answer = changed[key] or found[index] or ''
  if record ~= '' and answer == expected then
    -- MGET reads a list or a hash as nothing. NX leaves it be, and '?' is a corrupt record.
    if call('SET', key, record, 'PX', keep_for, expected == '' and 'NX' or 'XX') then
      changed[key], answer = record, 1
    else
      answer = '?'
    end
  elseif claim ~= '' and answer ~= '' and not answer:find('!', 1, true) then
    call('APPEND', key, claim)
    answer = answer .. claim
    changed[key] = answer
  end
  answers[index + 2] = answer
end
return answers
