-- Makes wrk send one request, check every answer, and end with a line of JSON.

wrk.method = os.getenv("LOAD_METHOD")
wrk.body = assert(io.open(os.getenv("LOAD_BODY"), "rb")):read("*a")
wrk.headers["Content-Type"] = os.getenv("LOAD_CONTENT_TYPE")
if os.getenv("LOAD_TOKEN") ~= "" then
  wrk.headers["Authorization"] = "Bearer " .. os.getenv("LOAD_TOKEN")
end

local pause = tonumber(os.getenv("LOAD_PAUSE_MS"))
if pause > 0 then
  function delay() return pause end
end

-- Spreads the load: each @ in the path and in the body becomes a random number.
local spread = tonumber(os.getenv("LOAD_SPREAD"))
if spread > 0 then
  math.randomseed(os.time())
  function request()
    local path = wrk.path:gsub("@", string.format("%06d", math.random(0, spread - 1)))
    return wrk.format(nil, path, nil, (wrk.body:gsub("@", math.random(1e9))))
  end
end

local expected = os.getenv("LOAD_EXPECTED")
local threads = {}
wrong = 0

function setup(thread) table.insert(threads, thread) end

function response(status, _, body)
  if status ~= 200 or not body:find(expected, 1, true) then wrong = wrong + 1 end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do failed = failed + thread:get("wrong") end
  print(string.format('{"requests": %d, "wrong": %d, "micros": %d, "p99Micros": %d}',
    summary.requests, failed, summary.duration, latency:percentile(99)))
end
