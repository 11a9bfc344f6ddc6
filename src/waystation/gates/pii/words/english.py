"""Words that are often capitalised and are not names of people."""

from waystation.gates.pii.words import word_set

ORDINARY = word_set("""
a able abort about above absolute abstract accept access account across act action active actual add address
admin adobe advanced african after afternoon again against agent ago agree alert algorithm alias align all
allow almost alone along alpha already also alternate although always am amazon american among amount an
analysis analyst anchor and android angular animal anonymous another answer any anyone anything anyway
apache app append apple apply approve apr arabic archive are area argument around array arrow article as
ascii asian ask assert asset assign assistant async at attach attempt attorney attribute audio audit aug
aunt australian auth author auto automatic available average avoid await away azure babel baby back backend
background backup bad balance bar base bash basic batch battery be bear because been before begin behind
being below best beta better between beyond big binary bind bit blank block blog blue board body bold book
bool boolean boot border bot both bottom bound box boy brace bracket branch brand brazilian break bridge
bright bring broken brother browser buffer bug build builder built bundle business busy but button buy by
byte cache calculate calendar call callback caller came can canadian cancel cannot canvas capital captain
capture car card care carriage carry cartesian case cash cast cat catalog catch category catholic cause cell
central certificate chain change channel chapter char character charge chart chat check checkout chief child
children choice choose christmas chrome chromium cipher circle cisco civil claim class classic clean clear
click client clock clone close cloud cluster code codec codex coffee cold collect color colour column
combine come command comment commit common community compact compare compile compiler complete complex
component compute computer config configure confirm conflict connect consider console constant constraint
construct consultant consumer contact contain container content context continue contract control convert
cookie cool copilot copy copyright core correct cost could count counter country course cover create credit
critical current cursor custom customer cut cycle cygwin cyrillic czech dad daily dark darwin dash dashboard
data database date daughter daylight dead deal dear death debian debug dec december decimal declare decode
decoder deep default define delete deliver delivery delta demo deny deploy describe design designer desk
desktop destroy detail detect determine develop developer device dialog dict dictionary did diff different
digest digit digital direct director directory disable discard disk display django do docker doctor document
does dog doing dolor domain done door dot double down download dr draft draw dream drive driver drop dummy
dump duplicate during dutch dynamic each early earth easter easy edge edit editor effect eight either
element else emacs email embed emit empty enable encode encoder end endpoint energy engine engineer enhance
enjoy enough ensure enter enterprise entry enum equal error escape estimate european evaluate even evening
event ever every everybody everyone everything exact example excel except exchange exclude excuse execute
executive exist exit expand expect expert explain explicit explore explorer export express extend external
extra extract face facebook fact factory fail failure fair fake fall fallback false family fast fatal father
fax feb february federal fedora feed feedback fetch few field figure file fill film filter final finally
finance financial find fine finish fire firefox first fit five fix fixed flag flash flask flat flight float
floor flow flush focus folder folks follow font foo food foot footer for forbidden force foreign forget fork
form format forward found founder four fourth frame framework free french fresh fri friday friend from front
full fun fund further future game gamma gate gateway gather gaussian gemini general generate generic german
get gift girl git github gitlab give given global go goal god golang gold golden good google got governor
grand graph great greek gregorian grid ground guard guardian guest guide hack had half hand handle handler
happy hard has hash have he head header health heap hear heart heavy hebrew height hello help helper her
here hers hex hey hi hidden hide high him hindi hint his history hit hold holiday holy home honda hook
horizontal host hot hour how however hub human hundred husband i icon idea identifier identify idle if
ignore illegal image impact implement implicit import important in include income incorrect increase indeed
indent independent index indian indicate industry infinite info inherit init initial inline inner input
insert inside insight inspect install instead integer intel inter interest interface internal internet
interpreter interrupt interval into invalid inventory invoice invoke ipsum is issue it italian item iterate
its january java javascript job join journal judge jul july jump jun junior just keep kernel key keyboard
keyword kill kind know known korean kotlin kubernetes lab label labor lady lambda land language large last
late later latest latin launch law lawyer layer layout lazy lead leader leaf learn least leave left legacy
legal length less lesser let letter level liberty library licence license life light like limit line linear
link lint linux list listen listener literal live load loader loan local locale lock log logger logic login
look lookup loop lord lorem loss lost love low lower lucky mac machine macintosh macro madam made magic mail
main maintain major make man manage manager manual many map mar march margin markdown marker market markup
mask master mastercard match material math matrix maximum maybe mayor me mean meanwhile media medical medium
meet member memory men menu merge message meta metadata method metric mexican micro microsoft middle might
military million mind mine mini minimum minor minute mirror miss mix mobile mock modal mode model modern
modify module mom mon monday money monitor month moon more morning most mother mount mouse move movie
mozilla mr mrs ms much multi multiple music muslim must my myself name namespace native natural nature near
need neither net netflix netscape network never new news next nice night nike nine no nobody node noise non
none nor normal not note notebook nothing notice notify nov november now npm null number numeric nurse
nvidia object obsolete obtain oct october of off officer official offline offset often oh ok okay old on
once one online only onto open opera operate optimize option or oracle orange order origin original other
otherwise our out outer outline outlook output outside over overflow overload override overview own owner
pack package packet pad paid paint pair panel paper paragraph parallel param parameter parent parse parser
part partial partner party pass passport password past paste patch path patient pattern pause pay payload
paypal peace peer people per percent perfect perform perhaps period perl permanent person personal phase
phone photo pick picture piece pin pipe pipeline pixel plain plan planet platform play player please plot
plugin plus point pointer policy poll pool pop popular port portal post postgres power practice pre precise
prefer prefix premium prepare present preserve president press pretty prevent preview primary prime prince
princess print printer prior privacy private pro probably problem process produce product prof professor
profile program progress project promise prompt proof property protect protocol prototype provide provider
proxy public publish pull pure purple purpose push put python queen query question queue quick quiet quit
quite quote race radio raise random range rank rapid rate rather raw reach react read reader ready real
really reason receipt receive recent record recover red redirect redis reduce refer refresh refund regard
regex region register registry regular reject release reload remember remote remove rename render repair
repeat replace reply report repository represent request require research reserve reset resolve resolver
resource respond response rest restart restore result resume retail retrieve retry return reverse review
rewrite right ring risk rock role roll room root round route router row royal rule run runner runtime
russian rust safari safe safety sale sales same sample samsung sat saturday save say scale scan scanner
scene schedule scheduler schema scheme science scope score screen script scroll sea search season second
secret secretary secure see seed seek select self sell senator send sender senior sent sep separate
september sequence serial series serve server service set setup seven several shadow shall shape share she
sheet shell shift ship shop short should show shut side sign signal silent silver similar simple simply
since sing single sir sister site six size skill skip sky slack slash sleep slice slide slot slow small
smart snapshot so social socket soft solar solaris solid solve some somebody someone something sometimes son
song sony soon sorry sort sound source space spawn speak spec special specialist specific specify speed
split sport spring stack staff stage stand standard star start state static status stay step still stock
stop storage store story strategy stream stress strict string strip strong struct stub student study style
sub subject submit subscribe subset success such suffix suggest suite sum summary sun sunday super supply
support suppose suppress supreme sure surface swap sweet swift swiss switch symbol sync syntax system tab
table tag tail take tale talk target task tax tcl teacher team tech technician tell temp template temporary
ten term terminal tesla test text thai than thank thanks that the their them theme then theory there
therefore these they thing think third this those though thousand thread three through throw thu thursday
thus ticket time timeout timer timestamp tiny tip title tk tkinter to today todo together toggle token
tomorrow tonight too tool toolkit top topic total touch tour toward toyota trace track trade traffic trailer
train transfer transform translate transport travel treat tree trial trigger trim trip true trust truth try
ttk tue tuesday tuple turn turtle tutorial twitter two type typescript uber ubuntu uncle undefined under
undo unexpected unfortunately unicode unified union unique unit universal unix unknown unless unlock unsafe
until up update upgrade upload upon upper urgent us usage use used user using usually util valid validate
value variant vector vendor verbose verify version vertical very via video view viewer vim virtual visa
visit visual voice void volume vote vue wait walk wall want war warm warn warranty was watch water wave way
we weak wear weather web webpack website wed wednesday week weight welcome well were what whatever when
where whether which while who whom whose why wide widget width wife wild win wind window winter wire with
within without wizard woman women word work worker workflow workspace world would wrap wrapper write writer
written wrong yarn yeah year yellow yes yesterday yet yield you your zero zip zone zoom
""")

# A name just before one of these belongs to a firm or a place, as in "Baker Street".
FIRMS_AND_PLACES = word_set("""
academy afghanistan africa agency aires airlines airport alabama alaska albania alberta algeria alto america
americas amsterdam angeles antarctica arabia arctic argentina arizona arkansas armenia asia associates
association athens atlanta atlantic auckland australia austria ave avenue aviv award baltimore bangalore
bangkok bangladesh bank barcelona bay beach beijing belarus belgium berkeley berlin blvd bolivia bosnia
boston boulevard brazil britain brooklyn brussels budapest buenos bulgaria bypass cafe cairo california
cambodia cambridge cameroon canada canyon cape capital carolina causeway center centre chicago chile china
church city clinic club co college colombia colorado columbia committee company congo connecticut copenhagen
corp corporation council county court cove creek crescent croatia crossing cuba cyprus czechia dakota dallas
delaware delhi denmark denver department detroit district drive dubai dublin east eastern ecuador edinburgh
egypt england estates estonia ethiopia europe expressway falls finland florida forge fork fort foundation
france frankfurt freeway gardens geneva germany ghana glasgow greece greenland group guatemala guinea haiti
hamburg hampshire harbor harbour hawaii heights helsinki highway holdings hollywood honduras hong hospital
hotel houston hungary iceland idaho illinois inc india indiana indonesia institute insurance international
iowa iran iraq ireland island islands isle israel istanbul italy jakarta jamaica janeiro japan jersey
junction kansas kazakhstan kentucky kenya kingdom kong korea kuala kuwait labs lagos lake landing lane lanka
las latvia lebanon libya lisbon lithuania liverpool llc london los louisiana ltd lumpur luxembourg madrid
maine malaysia malta manchester manhattan manor maryland massachusetts meadow melbourne mexico miami
michigan ministry minnesota mississippi missouri mongolia montana monte montreal morocco moscow motors
mountain mountains mumbai munich museum nairobi national nebraska nepal netherlands nevada nigeria north
northern norway oceania office ohio oklahoma ontario orchard orchestra oregon orleans osaka oslo ottawa
oxford pacific pakistan palo panama paraguay paris parkway partners pennsylvania peru philadelphia
philippines phoenix pike plains plaza plc poland portland portugal prague prize province puerto qatar quebec
queensland ranch rd republic restaurant rica rico ridge rio river road romania rome russia saint san santa
saudi school scotland seattle senegal seoul serbia shanghai shenzhen shore singapore slovakia slovenia
society software somalia south southern spain springs square sri st stadium stanford states station
stockholm street studio studios sudan summit sweden switzerland syria systems são taiwan tanzania
technologies tel tennessee terrace texas thailand theater theatre tokyo toronto town trail tunisia tunnel
turkey turnpike uganda ukraine united university uruguay utah valley vancouver vegas venezuela vermont
viaduct vienna vietnam village vista wales warsaw washington western wisconsin wyoming yemen york zambia
zealand zimbabwe zurich
""")
