@for n in 2 | 3 | 4
typealias vec$n = vector<float, $n>;
@end
