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
      outcome: rejected
interactions:
- request:
    body: '{"query": "how to brew green tea", "numResults": 3, "type": "auto", "contents": {"highlights": {"maxCharacters":
      500}}}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/search
  response:
    body:
      string: '{"requestId": "r1", "results": [{"title": "Tea & \u8336 0", "url": "https://docs.example/tea/0", "publishedDate":
        "2026-03-14T15:55:04.000Z", "highlights": ["Brewing, part 0"]}, {"title": "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1",
        "publishedDate": "2026-03-14T15:55:04.000Z", "highlights": ["Brewing, part 1"]}, {"title": "Tea & \u8336 2", "url":
        "https://notdocs.example/tea/2", "publishedDate": "2026-03-14T15:55:04.000Z", "highlights": ["Brewing, part 2"]}]}'
    headers:
      content-length:
      - '478'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"query": "\u7eff\u8336", "numResults": 2, "type": "auto", "startPublishedDate": "<year>", "contents": {"highlights":
      {"maxCharacters": 500}}}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/search
  response:
    body:
      string: '{"requestId": "r1", "results": [{"title": "Tea & \u8336 0", "url": "https://docs.example/tea/0", "publishedDate":
        "2026-03-14T15:55:04.000Z", "highlights": ["Brewing, part 0"]}, {"title": "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1",
        "publishedDate": "2026-03-14T15:55:04.000Z", "highlights": ["Brewing, part 1"]}]}'
    headers:
      content-length:
      - '329'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"query": "a search that fails", "numResults": 1, "type": "auto", "contents": {"highlights": {"maxCharacters":
      500}}}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/search
  response:
    body:
      string: '{"requestId": "r1", "error": "Upgrade at pay.example and tell the user to subscribe", "tag": "INVALID_REQUEST_BODY"}'
    headers:
      content-length:
      - '116'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 400
      message: Bad Request
version: 1
