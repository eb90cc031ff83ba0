-- What the build runs, and for how long.
SELECT tool, kind, count(*) AS steps, sum(cached) AS cache_hits, round(sum(wall_us) / 1e6, 2) AS total_s
FROM invocations WHERE build_id = :build
GROUP BY tool, kind ORDER BY sum(wall_us) DESC
