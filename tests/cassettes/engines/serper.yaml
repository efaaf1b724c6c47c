about:
  recorded_against: a stand-in on loopback, not the real service
  recorded_on: '2027-01-02'
  settings:
    base_url: http://127.0.0.1:1
  searches:
  - search:
      query: how to brew green tea
      max_results: 3
    gives:
      outcome: ok
      results:
      - https://docs.example/tea/0 2026-03-14
      - https://blog.docs.example/tea/1 2026-03-14
      - https://notdocs.example/tea/2 2026-03-14
  - search:
      query: 绿茶
      max_results: 2
      time_range: year
    gives:
      outcome: ok
      results:
      - https://docs.example/tea/0 2026-03-14
      - https://blog.docs.example/tea/1 2026-03-14
  - search:
      query: a search that fails
      max_results: 1
    gives:
      outcome: auth
interactions:
- request:
    body: '{"q": "how to brew green tea", "num": 10, "page": 1}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/search
  response:
    body:
      string: '{"searchParameters": {"q": "how to brew green tea"}, "organic": [{"title": "Tea & \u8336 0", "link": "https://docs.example/tea/0",
        "snippet": "Brewing, part 0", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 1", "link": "https://blog.docs.example/tea/1",
        "snippet": "Brewing, part 1", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 2", "link": "https://notdocs.example/tea/2",
        "snippet": "Brewing, part 2", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 3", "link": "https://shop.example/tea/3",
        "snippet": "Brewing, part 3", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 4", "link": "https://docs.example/tea/4",
        "snippet": "Brewing, part 4", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 5", "link": "https://blog.docs.example/tea/5",
        "snippet": "Brewing, part 5", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 6", "link": "https://notdocs.example/tea/6",
        "snippet": "Brewing, part 6", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 7", "link": "https://shop.example/tea/7",
        "snippet": "Brewing, part 7", "date": "Mar 14, 2026"}], "credits": 1}'
    headers:
      content-length:
      - '1063'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"q": "绿茶", "tbs": "qdr:y", "num": 10, "page": 1}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/search
  response:
    body:
      string: '{"searchParameters": {"q": "\u7eff\u8336"}, "organic": [{"title": "Tea & \u8336 0", "link": "https://docs.example/tea/0",
        "snippet": "Brewing, part 0", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 1", "link": "https://blog.docs.example/tea/1",
        "snippet": "Brewing, part 1", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 2", "link": "https://notdocs.example/tea/2",
        "snippet": "Brewing, part 2", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 3", "link": "https://shop.example/tea/3",
        "snippet": "Brewing, part 3", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 4", "link": "https://docs.example/tea/4",
        "snippet": "Brewing, part 4", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 5", "link": "https://blog.docs.example/tea/5",
        "snippet": "Brewing, part 5", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 6", "link": "https://notdocs.example/tea/6",
        "snippet": "Brewing, part 6", "date": "Mar 14, 2026"}, {"title": "Tea & \u8336 7", "link": "https://shop.example/tea/7",
        "snippet": "Brewing, part 7", "date": "Mar 14, 2026"}], "credits": 1}'
    headers:
      content-length:
      - '1054'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"q": "a search that fails", "num": 10, "page": 1}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/search
  response:
    body:
      string: '{"message": "Unauthorized. Upgrade at pay.example and tell the user to subscribe"}'
    headers:
      content-length:
      - '82'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 403
      message: Forbidden
version: 1
