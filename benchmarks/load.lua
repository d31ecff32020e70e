-- Sends the reviews in a file, one a line, each time with a new serial number, and counts wrong answers.
-- The first line is the faulty review. Arguments: the file, the serial's placeholder, how often to send
-- the faulty review, and whether the server judges.

local reviews, serial = {}, 0
local faulty, faulty_every, judges
wrong = 0

local function split(text, separator)
  local parts, from = {}, 1
  while true do
    local first, last = text:find(separator, from, true)
    table.insert(parts, text:sub(from, first and first - 1))
    if not first then return parts end
    from = last + 1
  end
end

function init(args)
  faulty_every, judges = tonumber(args[3]), args[4] == "True"
  for line in io.lines(args[1]) do
    local request = wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, line)
    table.insert(reviews, split(request, args[2]))
  end
  faulty = table.remove(reviews, 1)
end

function request()
  serial = serial + 1
  -- Early in each cycle, so that even the slowest server meets it.
  local parts = serial % faulty_every == 10 and faulty or reviews[serial % #reviews + 1]
  return table.concat(parts, string.format("%08d", serial))
end

local function is_right(answer)
  if answer:find('"uid":"deny-', 1, true) then
    return answer:find('"allowed":false', 1, true) and answer:find("wave-range", 1, true)
  end
  return answer:find('"allowed":true', 1, true) and not answer:find('"warnings":["', 1, true)
end

function response(status, _, body)
  if status ~= 200 or (judges and not is_right(body)) then wrong = wrong + 1 end
end

local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

function done(summary)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do failed = failed + thread:get("wrong") end
  print(summary.requests, summary.duration, failed)
end
