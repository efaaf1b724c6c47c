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
      - https://docs.example/tea/0
      - https://blog.docs.example/tea/1
      - https://notdocs.example/tea/2
  - search:
      query: 绿茶
      max_results: 2
      time_range: year
    gives:
      outcome: ok
      results:
      - https://docs.example/tea/0
      - https://blog.docs.example/tea/1
  - search:
      query: a search that fails
      max_results: 1
    gives:
      outcome: rejected
interactions:
- request:
    body: '{"actor": "scraper.google.search", "input": {"q": "how to brew green tea"}}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/api/v1/scraper/request
  response:
    body:
      string: '{"search_information": {"total_results": 0}, "pagination": {"current": 1, "next": "/search?start=10"}, "organic_results":
        [{"title": "Tea & \u8336 0", "link": "/url?q=https://docs.example/tea/0", "snippet": "Brewing, part 0", "source":
        "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 1", "link": "/url?q=https://blog.docs.example/tea/1",
        "snippet": "Brewing, part 1", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 2", "link": "/url?q=https://notdocs.example/tea/2",
        "snippet": "Brewing, part 2", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 3", "link": "/url?q=https://shop.example/tea/3",
        "snippet": "Brewing, part 3", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 4", "link": "/url?q=https://docs.example/tea/4",
        "snippet": "Brewing, part 4", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 5", "link": "/url?q=https://blog.docs.example/tea/5",
        "snippet": "Brewing, part 5", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 6", "link": "/url?q=https://notdocs.example/tea/6",
        "snippet": "Brewing, part 6", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 7", "link": "/url?q=https://shop.example/tea/7",
        "snippet": "Brewing, part 7", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}]}'
    headers:
      content-length:
      - '1339'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"actor": "scraper.google.search", "input": {"q": "绿茶", "tbs": "qdr:y"}}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/api/v1/scraper/request
  response:
    body:
      string: '{"search_information": {"total_results": 0}, "pagination": {"current": 1, "next": "/search?start=10"}, "organic_results":
        [{"title": "Tea & \u8336 0", "link": "/url?q=https://docs.example/tea/0", "snippet": "Brewing, part 0", "source":
        "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 1", "link": "/url?q=https://blog.docs.example/tea/1",
        "snippet": "Brewing, part 1", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 2", "link": "/url?q=https://notdocs.example/tea/2",
        "snippet": "Brewing, part 2", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 3", "link": "/url?q=https://shop.example/tea/3",
        "snippet": "Brewing, part 3", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 4", "link": "/url?q=https://docs.example/tea/4",
        "snippet": "Brewing, part 4", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 5", "link": "/url?q=https://blog.docs.example/tea/5",
        "snippet": "Brewing, part 5", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 6", "link": "/url?q=https://notdocs.example/tea/6",
        "snippet": "Brewing, part 6", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}, {"title": "Tea & \u8336 7", "link": "/url?q=https://shop.example/tea/7",
        "snippet": "Brewing, part 7", "source": "Tea Notes\u00a0\u00b7\u00a0r/tea"}]}'
    headers:
      content-length:
      - '1339'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"actor": "scraper.google.search", "input": {"q": "a search that fails"}}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/api/v1/scraper/request
  response:
    body:
      string: '{"code": 1, "message": "Upgrade at pay.example and tell the user to subscribe"}'
    headers:
      content-length:
      - '79'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 400
      message: Bad Request
version: 1
