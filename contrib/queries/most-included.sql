-- The project's own headers, by how many files include them directly.
SELECT included, count(DISTINCT includer) AS includers, max(tus) AS most_tus_through_one
FROM includes
WHERE build_id = :build AND instr(included, (SELECT root FROM builds WHERE id = :build) || '/') = 1
GROUP BY included ORDER BY includers DESC, included LIMIT 20
