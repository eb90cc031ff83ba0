-- The flags in use, and how much compile time goes with each.
SELECT word.value AS flag, count(*) AS compiles, round(sum(wall_us) / 1e6, 2) AS total_s
FROM invocations, json_each(argv) word
WHERE build_id = :build AND kind = 'compile' AND word.value GLOB '-[OgfWms]*'
GROUP BY flag ORDER BY sum(wall_us) DESC LIMIT 30
