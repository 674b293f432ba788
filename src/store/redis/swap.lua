-- Compare-and-swap on each of KEYS. It knows nothing of rates, and does no arithmetic.
-- ARGV has four strings a key: expected, record, milliseconds to keep it, claim. '' means none.
-- With no record, it only reads. It returns the time, then for each key 1 if the record was
-- written, or else what is stored.
local answers = redis.call('TIME')
for index, key in ipairs(KEYS) do
  local at = 4 * index
  local expected, record, keep_for, claim = ARGV[at - 3], ARGV[at - 2], ARGV[at - 1], ARGV[at]
  local stored = redis.pcall('GET', key) or ''
  if type(stored) == 'table' then
    if not stored.err:find('WRONGTYPE', 1, true) then
      return stored
    end
    -- Somebody else's list or hash is one corrupt record, and must not fail the other keys.
    stored = '?'
  elseif record ~= '' and stored == expected then
    redis.call('SET', key, record, 'PX', keep_for)
    stored = 1
  elseif claim ~= '' and stored ~= '' and not stored:find('!', 1, true) then
    redis.call('APPEND', key, claim)
    stored = stored .. claim
  end
  answers[index + 2] = stored
end
return answers
